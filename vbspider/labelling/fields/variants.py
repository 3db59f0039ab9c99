"""The variants that a product's page offers without declaring them: a menu of sizes, or a row of choices."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from decimal import Decimal
from itertools import takewhile
from typing import NamedTuple

from vbspider.blocks.model import Control, Passage
from vbspider.blocks.snapshot import INVISIBLE
from vbspider.labelling.cards import find_cards
from vbspider.labelling.fields.amounts import currency_on_page
from vbspider.labelling.reading import Reading
from vbspider.labelling.text import name_words
from vbspider.schema.types.product import Variant
from vbspider.values.availability import read_availability
from vbspider.values.counts import is_buy_button
from vbspider.values.detail_words import phrase_pattern
from vbspider.values.notation import Notation
from vbspider.values.prices import find_prices, in_cents
from vbspider.values.wording import fold

REACH = 80  # passages after the name, within which the order form lies
MOST, LONGEST = 100, 80  # choices of one kind, and the length of one
LONGEST_LABEL = 30
REMARK = re.compile(r"\s*(?:[(（\[][^()（）\[\]]*[)）\]]|\s[-–—|/]\s[^-–—|/]*)$")
EDGES = " -–—:：|/,=@"
CHOSEN = re.compile(r"(?<![a-z])(?:select|activ|current|checked|swatch|option|variant|choice|chip|sku|disabled)")


class Option(NamedTuple):
    text: str
    disabled: bool = False


class Menu(NamedTuple):
    label: str  # such as "Size"; empty where the page gives none
    options: list[Option]


def _has(name: str, text: str) -> bool:
    return bool(phrase_pattern("options", name).search(fold(text)))


def _label(text: str) -> str:
    """The name of a kind of choice: "size" in "Select a size:", and "Colour" in "Colour: Navy"."""
    name = re.split("[:：]", text)[0].strip(" *")
    if len(name) > LONGEST_LABEL or _has("others", name) or any(map(str.isdigit, name)):
        return ""
    if not (found := phrase_pattern("options", "label").search(fold(name))):
        return ""
    if _has("prompt", name):
        return name[found.start() : found.end()]
    return name if name.count(" ") < 2 else ""


def _drop_down(reading: Reading, control: Control, notation: Notation) -> Menu | None:
    options = [Option(*one) for one in control.options]
    prompt = options[0].text if _has("prompt", options[0].text) or _is_bare_label(options[0].text) else ""
    above = reading.passages[control.position - 1].text if control.position - 1 > reading.headline else ""
    names = " ".join(sorted(name_words("", control.names)))
    label = _label(above)
    if _has("others", f"{names} {prompt}") or (not label and len(above) < LONGEST_LABEL and _has("others", above)):
        return None
    if [one.text for one in options[:3]] == ["1", "2", "3"] and not label:  # a quantity
        return None
    priced = sum(bool(find_prices(one.text, notation)) for one in options) > 1
    label = label or _label(prompt)
    is_options = label or _has("label", names) or "attribute" in names or priced
    return Menu(label, options) if is_options else None


def _is_bare_label(text: str) -> bool:
    return bool(phrase_pattern("options", "label").fullmatch(fold(text).strip(EDGES)))


def _chips(passage: Passage, start: int) -> list[Option]:
    """The like elements that fill a line from `start` on."""
    inner = [
        span for span in passage.spans if span.start >= start and span.end - span.start < len(passage.text) - start
    ]
    chips, position = [], start
    for span in sorted(inner, key=lambda span: (span.start, -span.end)):
        if span.start >= position:
            if passage.text[position : span.start].strip():  # words or commas between them make it a sentence
                return []
            chips.append(span)
            position = span.end
    if len(chips) < 2 or len({span.tag for span in chips}) > 1 or position < len(passage.text):
        return []
    return [Option(passage.text[span.start : span.end].strip(), "disabled" in span.names) for span in chips]


def _is_disabled(passage: Passage) -> bool:
    return "disabled" in " ".join([passage.element.names, *(span.names for span in passage.spans)])


def _can_be_chosen(reading: Reading, line: Passage) -> bool:
    """Unlike the values in a table of specifications, choices are controls or links, or are named so."""
    names = " ".join([*(span.names for span in line.spans), *reading.bags["own"][line.index]]).lower()
    is_control = any(span.tag in ("a", "button", "label") for span in line.spans)
    controls = reading.tree.controls
    first = bisect_left(controls, line.index, key=lambda one: one.position)
    has_radio = any(one.kind == "radio" and one.position <= line.index + 1 for one in controls[first : first + 2])
    return is_control or has_radio or bool(CHOSEN.search(names))


def _like_lines(reading: Reading, start: int) -> list[Passage]:
    """The choices that each have a line in one box, from this passage on."""
    outline, tag = reading.outline, reading.passages[start].element.tag
    end = min(int(outline.last[outline.around[0][start]]), start + MOST)
    lines = (one for one in reading.passages[start:end] if not one.flags & INVISIBLE)

    def is_choice(one: Passage) -> bool:
        is_other = is_buy_button(one.text) or _has("others", one.text) or one.text.endswith((":", "："))
        return one.element.tag == tag and not is_other and not _is_bare_label(one.text) and _can_be_chosen(reading, one)

    return list(takewhile(is_choice, lines))


def _row(reading: Reading, at: int) -> Menu | None:
    """The choices after a label: in its own line, each in a line, or all in the next."""
    passage = reading.passages[at]
    if not (label := _label(passage.text)) or (reading.features["link_share"][at] > 0.9 and ":" not in passage.text):
        return None
    colon = re.search("[:：]", passage.text)
    if colon and (chips := _chips(passage, colon.end())) and _can_be_chosen(reading, passage):
        return Menu(label, chips)
    if len(passage.text) > 2 * LONGEST_LABEL or at + 1 == len(reading.passages):
        return None
    lines = _like_lines(reading, at + 1)
    radios = sum(one.kind == "radio" and at < one.position <= at + 1 + len(lines) for one in reading.tree.controls)
    if 1 < radios == len(lines) - 1:  # the line without one names the others
        label, lines = lines[0].text, lines[1:]
    if len(lines) == 1:
        return Menu(label, _chips(lines[0], 0))
    return Menu(label, [Option(one.text, _is_disabled(one)) for one in lines])


def _cleaned(menu: Menu) -> Menu:
    """Without its prompt. A menu that holds a button or a sentence is something else."""
    options = [one for one in dict.fromkeys(menu.options) if any(map(str.isalnum, one.text))]
    options = [one for one in options if not (_has("prompt", one.text) or _is_bare_label(one.text))]
    is_other = any(is_buy_button(one.text) or len(one.text) > LONGEST for one in options)
    return Menu(menu.label, [] if is_other else options)


def _menus(reading: Reading, notation: Notation) -> Iterator[Menu]:
    """Those between the name and the button that buys."""
    passages, of_others = reading.passages, find_cards(reading).holds
    near = [one for one in passages[reading.headline + 1 : reading.headline + REACH] if not of_others[one.index]]
    buttons = [one.index for one in near if is_buy_button(one.text)]
    for end in dict.fromkeys([*buttons[:2], *[reading.headline + REACH // 4] * (not buttons)]):
        controls = [one for one in reading.tree.controls if one.options and reading.headline < one.position <= end + 1]
        controls = [one for one in controls if not of_others[one.position - 1]]
        found = [_drop_down(reading, control, notation) for control in controls]
        labels = {control.position - 1 for control in controls}
        found += [
            _row(reading, one.index)
            for one in near
            if one.index < end and one.index not in labels and not one.flags & INVISIBLE
        ]
        if menus := [menu for menu in map(_cleaned, filter(None, found)) if len(menu.options) > 1]:
            yield from menus
            return


def _variant(option: Option, base: Decimal | None, reading: Reading, notation: Notation) -> Variant:
    """An amount with a sign is a surcharge on the `base` price, or a reduction."""
    text, variant = option.text, Variant(availability="OutOfStock" if option.disabled else None)
    if (remark := REMARK.search(text)) and remark.start() and (state := read_availability(remark[0])):
        text, variant.availability = text[: remark.start()], variant.availability or state
    if amounts := [one for one in find_prices(text, notation) if one.cue not in ("unit", "saving", "instalment")]:
        before, amount = text[: amounts[0].start], min(amounts, key=lambda one: one.value)
        sign = 1 if before.rstrip().endswith("+") else -1 if re.search(r"[(\s][-−]$", before) else 0
        price = amount.value if not sign else None if base is None else base + sign * amount.value
        variant.price = in_cents(price) if price and price > 0 else None
        variant.currency = currency_on_page(reading, amount) if variant.price else None
        text = before.rstrip(EDGES + "(（[+−") or text[amounts[-1].end :]
    variant.name = text.strip(EDGES) or None
    return variant


def shown_variants(reading: Reading, notation: Notation, base: Decimal | None, currency: str | None) -> list[Variant]:
    """One for each choice. A page does not say which sizes come in which colours, so they are not combined."""
    menus = list({tuple(menu.options): menu for menu in _menus(reading, notation)}.values())
    variants = []
    for menu in menus:
        own = [_variant(option, base, reading, notation) for option in menu.options]
        if any(read_availability(one.name or "") for one in own):  # notes that a stylesheet would hide or set apart
            continue
        has_surcharges = any(one.price for one in own) and any("+" in option.text for option in menu.options)
        for one in own:
            if has_surcharges and one.price is None:
                one.price, one.currency = base, currency
            if one.name and menu.label and len(menus) > 1:
                one.name = f"{menu.label}: {one.name}"
        variants += [one for one in own if one.name]
    return variants
