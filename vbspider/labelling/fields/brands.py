"""A product's brand: after a label, in a box so named, declared, at the start of its name, or the shop's own."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

from vbspider.labelling.candidate import Candidate, Ranked
from vbspider.labelling.cards import find_cards
from vbspider.labelling.cues import named, pattern
from vbspider.labelling.fields.candidates import LEAST_IN_VIEW, pointed_pieces, shown, tabulate
from vbspider.labelling.fields.facts import NAME, after_cue, in_named_box
from vbspider.labelling.fields.title import SEPARATOR
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Table
from vbspider.labelling.task import Task
from vbspider.labelling.text import squash, words
from vbspider.values.addresses import route_as_path

WORD = re.compile(r"[\u3400-\u9fff]{2,4}(?![\u3400-\u9fff])|[^\s\u3400-\u9fff,:|/()（）【】\[\]®™]+")
SITE_ENDING = re.compile(r"(?i:\.[a-z]{2,3}(\.[a-z]{2})?)$|[®™]| (US|USA|UK|EU)$")
LABEL = pattern("text", "brand", r"^.*\b{}\s*[:：]")
CODE = re.compile(r"\b(?=[A-Z-]*\d)(?=[\d-]*[A-Z])[A-Z\d-]{2,}\b|\b\d{3,}\b")  # of a model
MOST_WORDS, LONGEST = 3, 30  # of a brand
OPENING_WORDS = 4  # of a name, in which a brand may begin: some languages put the kind of goods first
BESIDE = range(-6, 6)  # passages around the name
BY_ITSELF = ("own_lines", "own_links", "has_logo", "trade_mark", "in_host", "is_labelled", "is_marked", "is_stated")
OF_PRODUCT = ("in_title", "in_main_text", "trade_mark", "is_labelled", "is_marked", "is_stated")
MOST_SHOWN, MOST_PASSAGES = 20, 1200


def _in_name(reading: Reading) -> Iterator[Candidate]:
    passage = reading.passages[reading.headline]
    found = list(WORD.finditer(passage.text[:200]))
    for place, first in enumerate(found[:OPENING_WORDS]):
        for last in found[place : place + (2 if place else MOST_WORDS)]:
            value = passage.text[first.start() : last.end()]
            if (key := squash(value)) and not value.islower() and not key.isdigit() and len(key) > 1:
                coded = (
                    not place
                    and first is last
                    and bool(CODE.search(passage.text, last.end()))
                    and not CODE.search(value)
                )
                yield shown(
                    reading, passage, first.start(), last.end(), value, key, in_name=1, word=place, before_code=coded
                )


def _beside_name(reading: Reading) -> Iterator[Candidate]:
    """Short links, as in a trail or "by Acme"."""
    for at in (reading.headline + offset for offset in BESIDE):
        for span in reading.passages[at].spans[-6:] if 0 <= at < len(reading.passages) else ():
            passage = reading.passages[at]
            value = passage.text[span.start : span.end].strip()
            is_link = span.href and not span.href.startswith("#") and not LABEL.match(value)
            if is_link and len(value) <= LONGEST and (key := squash(value)):
                yield shown(reading, passage, span.start, span.end, value, key, beside=1)


def _declared(reading: Reading) -> Iterator[Candidate]:
    """A maker's own shop bears its name."""
    for order, claim in enumerate(reading.declared.claims("brand")[:6]):
        if (key := squash(claim.value)) and " | " not in claim.value:  # which would be the page's title
            value = LABEL.sub("", claim.value).strip(" -|")
            yield Candidate(value, squash(value) or key, -1, claim.source, {"order": order, "stated": 1})
    parts = SEPARATOR.split(reading.tree.head.get("title", "")[:300])
    sites = [(reading.declared.first("site_name") or "", "site"), *((part, "tab") for part in parts[1:][-2:])]
    for text, source in sites:
        if len(value := SITE_ENDING.sub("", text).strip()) <= LONGEST and (key := squash(value)):
            yield Candidate(value, key, -1, source)


def _is_borne_out(one: Candidate) -> bool:
    """A name's first word counts only if the page also uses it by itself, and a shop's if the product bears it."""
    if one.source in ("site", "tab"):
        return any(map(one.features.get, OF_PRODUCT))
    if one.features.get("before_code") and one.features["in_lower_case"] < 1:  # as in "Acme Drill X200"
        return True
    return "in_name" not in one.features or any(map(one.features.get, BY_ITSELF))


def _rows(reading: Reading) -> Table:
    cued = [*after_cue("brand", NAME, reading), *in_named_box("brand", reading)]
    cued = sorted(cued, key=lambda one: abs(one.at - reading.headline))[:MOST_SHOWN]
    candidates = [*cued, *pointed_pieces(reading, BRAND.name), *_in_name(reading), *_beside_name(reading)]
    candidates += _declared(reading)
    passages, host = reading.passages[:MOST_PASSAGES], squash(urlsplit(reading.url).hostname or "")
    name, url = (
        squash(reading.passages[reading.headline].text),
        squash(unquote(urlsplit(route_as_path(reading.url)).path)),
    )
    tab, text = squash(reading.tree.head.get("title", "")), "\n".join(one.text[:400] for one in passages).lower()
    main_text = "\n".join(
        one.text for one in passages if reading.body_scores[one.index] > 0.5 and len(one.text) > 60
    ).lower()
    sites = {one.key for one in candidates if one.source in ("site", "tab")}
    lines = Counter(squash(one.text) for one in passages if len(one.text) <= LONGEST)
    del lines[name]
    links = [
        (squash(passage.text[span.start : span.end]), span.href)
        for passage in passages
        for span in passage.spans
        if span.href and span.end - span.start <= LONGEST
    ]
    linked, to_brands = Counter(key for key, _ in links), {key for key, href in links if named("brand", href)}
    pictured = {squash(one.alt).removesuffix("logo") for one in reading.tree.pictures[:300] if len(one.alt) < 40}
    others = [squash(reading.passages[card.name].text) for card in find_cards(reading).cards[:60] if card.priced]
    called = {cue: {one.key for one in candidates if cue in one.features} for cue in ("labelled", "marked", "stated")}
    for one in candidates:
        key, value = str(one.key), str(one.value)
        one.context, lower = {*one.context, *words(value)}, value.lower()
        one.features |= {
            "length": len(key),
            "words": value.count(" ") + 1,
            "digits": sum(map(str.isdigit, key)),
            "capitals": value.isupper(),
            "in_title": key in name,
            "opens_title": name.startswith(key),
            "share_of_title": len(key) / (len(name) or 1) * (key in name),
            "in_url": key in url,
            "in_host": key in host,
            "in_tab": key in tab,
            "own_lines": lines[key],
            "own_links": linked[key],
            "links_to_brand": key in to_brands,
            "has_logo": key in pictured,
            "mentions": text.count(lower),
            "in_lower_case": sum(lower in passage.text for passage in passages[:400]) if value != lower else -1,
            "in_main_text": main_text.count(lower),
            "page_links": len(reading.tree.links),
            "is_site": key in sites,
            "trade_mark": f"{lower}®" in text or f"{lower}™" in text,
            "opens_others": sum(other.startswith(key) for other in others) / len(others) if others else -1,
            "lists_brands": len(to_brands),
            **{"is_" + cue: key in keys for cue, keys in called.items()},
            **{"others_" + cue: len(keys - {key}) for cue, keys in called.items()},
        }
    kept = [
        one
        for one in candidates
        if one.key != name and _is_borne_out(one) and not pattern("text", "unknown").fullmatch(one.value)
    ]
    return tabulate(reading, kept)


def _review(reading: Reading, ranked: Ranked) -> Ranked:
    """A brand after its label by the name goes before a declared one that the page never shows."""
    if ranked and not ranked[0][0].features["mentions"]:
        for one, score in ranked[1:]:
            if one.features.get("colon") and one.at - reading.headline in BESIDE and score > LEAST_IN_VIEW:
                return [(one, score + ranked[0][1])]
    return ranked


BRAND = Task("brand", _rows, "brand", review=_review, pointable=True)
