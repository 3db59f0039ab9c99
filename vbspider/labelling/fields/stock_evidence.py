"""What on a page speaks for a product being in stock, or against it: words, class names and buttons."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from vbspider.blocks.model import Passage
from vbspider.blocks.snapshot import HIDDEN, STRUCK
from vbspider.labelling.cards import find_cards
from vbspider.labelling.cues import any_named, named, pattern
from vbspider.labelling.fields.prices import PRICE, buy_buttons
from vbspider.labelling.reading import Reading
from vbspider.values.availability import is_offer_label, read_statement
from vbspider.values.counts import is_buy_button

IN, OUT = STATES = ("InStock", "OutOfStock")
KINDS = ("words", "sentence", "awaited", "alert", "named", "button", "disabled", "form", "aside", "unread")
WEAK_KINDS = ("disabled", "aside", "unread")
AFTER_PRICE = 8  # passages in which a buy button follows its price
MANY_OPTIONS = 3
BARE_BOX = 4  # passages from the name to the button, in a box with nothing to choose
DISABLED = re.compile(r"(?<!\S)(?:[\w-]+[-_])?disabled\b(?!:)")
NAMED_OUT = re.compile(r"out[-_]?of[-_]?stock|sold[-_]?out|no[-_]?stock", re.IGNORECASE)
NAMED_IN = re.compile(r"(?<![a-z])(?<!back[-_])(?<!not[-_])in[-_]?stock", re.IGNORECASE)
NAMED_BUY = re.compile(
    r"add[-_]?(?:to|2)?[-_]?(?:cart|basket|bag)|buy[-_]?(?:now|btn|button)|btn[-_]?(?:buy|cart)", re.IGNORECASE
)


def own_lines(reading: Reading) -> Iterator[Passage]:
    """The short passages around the headline that are not about other products."""
    own = (reading.features["size"] < 160) & ~find_cards(reading).holds
    return (reading.passages[at] for at in reading.nearest(np.flatnonzero(own), 250))


def _names(passage: Passage) -> str:
    return " ".join([passage.element.names, *(span.names for span in passage.spans)])


def _wordless_buttons(reading: Reading) -> Iterator[int]:
    """Where a picture or an icon buys the product, or a field asks how many."""
    tree = reading.tree
    for picture in tree.pictures:
        names = f"{picture.names} {picture.source.rpartition('/')[2]}"
        if not picture.flags & HIDDEN and (NAMED_BUY.search(names) or is_buy_button(picture.alt)):
            yield picture.position
    yield from (link.position for link in tree.icon_links if NAMED_BUY.search(link.names) or is_buy_button(link.label))
    yield from (control.position for control in tree.controls if control.kind == "number")


def _buttons_by_price(reading: Reading) -> Iterator[Passage]:
    """Working buttons just below the price, whose words no list has."""
    scores, features = reading.per_passage("price"), reading.features
    if scores.max() > 0.5:
        for one in reading.passages[scores.argmax() + 1 :][:AFTER_PRICE]:
            is_button = features["button_share"][one.index] > 0.8 and 3 < len(one.text) < 30
            if is_button and not DISABLED.search(_names(one)) and not read_statement(one.text):
                yield one


def _is_aside(reading: Reading, passage: Passage, alike: int, is_offered: bool) -> bool:
    """Whether a notice stands ready in a box that a script opens, or is about one size while others are on offer.

    On a page with no price and no way to buy, it is neither.
    """
    if not is_offered and reading.scores["price"].max(initial=0) < PRICE.least:
        return False
    parent = passage.element.parent
    names = f"{_names(passage)} {parent.names if parent else ''}"
    is_latent = not reading.features["styled"][passage.index] and (
        named("latent", names) or any_named("latent", reading.bags["near"][passage.index])
    )
    return is_latent or (is_offered and (alike >= MANY_OPTIONS or named("one_option", names)))


def is_stock_line(reading: Reading, passage: Passage) -> bool:
    """Whether a line is the product's state of stock: its label says so, or on a styled page its class does."""
    label, colon, _ = passage.text.replace("：", ":").partition(":")
    if pattern("text", "stock", r"{}\s*:?").fullmatch(label if colon else reading.passages[passage.index - 1].text):
        return True
    return bool(reading.features["styled"][passage.index]) and not colon and named("stock", _names(passage))


def find_evidence(reading: Reading) -> Iterator[tuple[str, str, Passage]]:
    """A state, a kind of evidence for it, and where that stands."""
    found = list(_signs(reading))
    alike = Counter(reading.peers[passage.index] for state, _, passage in found if state == OUT)
    is_offered = any(state == IN and kind not in WEAK_KINDS for state, kind, _ in found)
    for state, kind, passage in found:
        is_aside = state == OUT and _is_aside(reading, passage, alike[reading.peers[passage.index]], is_offered)
        yield state, "aside" if is_aside else kind, passage


def _signs(reading: Reading) -> Iterator[tuple[str, str, Passage]]:
    buttons = set(buy_buttons(reading))
    for passage in own_lines(reading):
        if any(span.flags & STRUCK and span.end - span.start == len(passage.text) for span in passage.spans):
            continue
        said, names = read_statement(passage.text), _names(passage)
        if said in ("in", "out"):
            yield IN if said == "in" else OUT, "words" if len(passage.text) < 60 else "sentence", passage
        elif said:
            yield OUT, said, passage
        elif len(passage.text) < 45 and passage.index not in buttons:  # for wordings that no list has
            if NAMED_OUT.search(names):
                yield OUT, "named", passage
            elif NAMED_IN.search(names):
                yield IN, "named", passage
            elif is_offer_label(passage.text) or (NAMED_BUY.search(names) and not DISABLED.search(names)):
                yield IN, "form", passage
    has_options = any(control.kind in ("select", "radio") for control in reading.tree.controls)
    for button in (reading.passages[at] for at in sorted(buttons)):
        if not DISABLED.search(_names(button)):
            yield IN, "button", button
        elif has_options or button.index - reading.headline > BARE_BOX:  # it may only wait for a size to be chosen
            yield IN, "disabled", button
    if not buttons:
        yield from ((IN, "unread", one) for one in _buttons_by_price(reading))
    holds = find_cards(reading).holds
    for at in _wordless_buttons(reading):
        if reading.headline < at <= len(holds) and not holds[at - 1]:
            yield IN, "form", reading.passages[at - 1]
