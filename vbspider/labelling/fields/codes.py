"""A product's codes: the shop's own, wherever it shows or hides it, and the GTIN."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, unquote, urlsplit

from vbspider.labelling.candidate import Candidate, Ranked
from vbspider.labelling.cues import named, pattern
from vbspider.labelling.fields.candidates import names_around, pointed_pieces, shown, tabulate
from vbspider.labelling.fields.facts import after_cue, short_passages
from vbspider.labelling.fields.prices import declared_offer
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Table
from vbspider.labelling.task import Task
from vbspider.labelling.text import squash, words
from vbspider.values.addresses import route_as_path

CODE = re.compile(
    r"(?:- )?((?=[\w./#-]*\d)(?!\d\.\d(?![\w.]))[A-Za-z0-9][A-Za-z0-9._/#-]{1,38}[A-Za-z0-9]|[A-Z][A-Z_-]{3,30}[A-Z]$)"
)
ANY_CODE = re.compile(r"(?=.{3,40}$)[A-Za-z0-9][\w./+#-]*(?: [\w./+#-]+){0,3}(?<!\.)$", re.ASCII)
# A line that is a code and little else: "#790485", "(GB-2470)", "Šifra: 0638".
LONE_CODE = re.compile(r"(?:([^\d:：#]{1,24})[:：#]+ ?|[#(])?((?=[\w./-]*\d)[A-Z0-9][A-Z0-9._/-]{2,30}[A-Z0-9])\)?")
NO_CODE = re.compile(r"\d+\.\d\d?|\d\d?[./-]\d\d?[./-]\d+|\d{4}-\d\d-\d\d|\d{1,4}[A-Z]{1,3}")  # amount, date or measure
IN_SLUG = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z]*\d)[A-Za-z0-9]{4,26}(?![A-Za-z0-9])")
UUID = re.compile(r"-?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
CODE_PARAMETER = re.compile(
    r"id|sku|pid|(?:prod(?:uct)?s?|item|goods|art(?:icle)?|sku)[-_]?(?:id|no|nr|code)?", re.IGNORECASE
)
GTIN = re.compile(r"\d{12,14}(?!\d)|\d{8}(?!\d)")
MOST_SHOWN, MOST_LINES, MOST_DECLARED = 30, 400, 6
LONGEST_LINE = 60


def _labelled(reading: Reading) -> Iterator[Candidate]:
    """A code that gives a discount is not the product's."""
    for cue in ("sku", "model"):
        for one in after_cue(cue, CODE, reading):
            if not pattern("text", "offer_code").search(reading.passages[one.at].text):
                one.features["labelled_" + cue] = 1
                yield one


def _worded_codes(reading: Reading) -> Iterator[Candidate]:
    """Where the label can mean nothing else, a code may have spaces or lack digits: "SKU: Stove 20"."""
    for one in after_cue("sku_only", ANY_CODE, reading):
        is_placeholder = pattern("text", "unknown").fullmatch(one.value) or pattern("text", "sku").fullmatch(one.value)
        is_set_apart = one.features["colon"] or not one.features["offset"]
        if is_set_apart and not is_placeholder and not CODE.match(one.value):
            one.features |= {"labelled_sku": 1, "worded": 1}
            yield one


def _is_the_shops(reading: Reading, at: int) -> bool:
    """Whether a number stands where a shop gives its telephone or its registration."""
    is_framed = reading.in_margins[at] or (reading.features["in_header"][at] and at < reading.headline - 1)
    return bool(is_framed) or any(span.href.startswith("tel:") for span in reading.passages[at].spans)


def _lone_codes(reading: Reading) -> Iterator[Candidate]:
    """For labels in words that no list has."""
    for at in short_passages(reading, MOST_LINES):
        passage = reading.passages[at]
        found = LONE_CODE.fullmatch(passage.text) if len(passage.text) < LONGEST_LINE else None
        if found and not NO_CODE.fullmatch(found[2]) and not pattern("text", "offer_code").search(passage.text):
            is_named = named("sku", names_around(passage, passage.spans))
            if not is_named and _is_the_shops(reading, at):
                continue
            yield shown(reading, passage, *found.span(2), found[2], squash(found[2]), lone=1, named_sku=is_named)


def _in_address(reading: Reading) -> Iterator[Candidate]:
    """Each folder, parameter and part of a slug that looks like a number of the shop's."""
    parts = urlsplit(route_as_path(reading.url))
    folders = [re.sub(r"\.\w{2,5}$", "", one) for one in unquote(parts.path).split("/") if one]
    holders = [("path", folders[at - 1] if at else "", one, len(folders) - at) for at, one in enumerate(folders)]
    holders += [
        ("query", name, value, 0) for name, value in parse_qsl(parts.query)[:4] if CODE_PARAMETER.fullmatch(name)
    ]
    for source, label, text, from_end in holders if parts.hostname else ():
        pieces = [(text, 0, len(text))] if CODE.fullmatch(text) and not re.search("[a-z]{3}-", text) else []
        pieces += [(found[0], *found.span()) for found in IN_SLUG.finditer(UUID.sub("", text))]
        for value, start, end in dict.fromkeys(pieces[:1] + pieces[-2:]):
            value = re.sub(r"^[a-z]{1,4}(?=\d{5,}$)", "", value)  # "p4999298"
            features = {"whole_part": end - start == len(text), "opens_part": not start, "ends_part": end == len(text)}
            context = {"/" + word for word in words(label)[-1:]}
            yield Candidate(value, squash(value), -1, source, {**features, "from_end": from_end}, context=context)


def _has_check_digit(code: str) -> bool:
    weighed = (int(digit) * (3 if at % 2 else 1) for at, digit in enumerate(reversed(code)))
    return bool(GTIN.fullmatch(code) and int(code)) and not sum(weighed) % 10


def _rows(reading: Reading) -> Table:
    found = {(one.at, one.key): one for source in (_lone_codes, _worded_codes, _labelled) for one in source(reading)}
    on_page = sorted(found.values(), key=lambda one: ("lone" in one.features, abs(one.at - reading.headline)))
    candidates = [*on_page[:MOST_SHOWN], *pointed_pieces(reading, SKU.name), *_in_address(reading)]
    for order, claim in enumerate(declared_offer(reading).claims("sku")[:MOST_DECLARED]):
        value = re.sub(r"^(?:sku|id):", "", claim.value.strip(" -|"))
        if (key := squash(value)) and " | " not in value:  # which would be the page's title
            candidates.append(Candidate(value, key, -1, claim.source, {"order": order, "stated": 1}))
    title, url = squash(reading.passages[reading.headline].text), squash(unquote(reading.url))
    pictures = " ".join(one.source[-120:] for one in reading.tree.pictures[:300]).lower()
    links = " ".join(href[-160:] for href, _ in reading.tree.links[:1500]).lower()
    labelled = {cue: {one.key for one in on_page if "labelled_" + cue in one.features} for cue in ("sku", "model")}
    stated = {one.key for one in candidates if "stated" in one.features}
    for one in candidates:
        key, value = str(one.key), str(one.value)
        one.features |= {
            "length": len(key),
            "digits": sum(map(str.isdigit, key)) / len(key),
            "lower_case": any(map(str.islower, value)),
            "spaces": value.count(" "),
            "is_gtin": _has_check_digit(key),
            "in_title": key in title,
            "in_url": key in url,
            "in_pictures": min(pictures.count(value.lower()), 5),
            "in_links": min(links.count(value.lower()), 20),
            "called_sku": key in labelled["sku"],
            "called_model": key in labelled["model"],
            "is_stated": key in stated,
            "others_called_sku": len(labelled["sku"] - {key}),
            "others_stated": len(stated - {key}),
        }
    return tabulate(reading, candidates)


def _review(reading: Reading, ranked: Ranked) -> Ranked:
    """Shops declare or list a barcode as their code, and show their own beside it."""
    best, score = ranked[0]
    is_barcode = best.features["is_gtin"] and len(best.key) > 8  # a shop's number of 8 digits may pass by chance
    if not is_barcode or SKU.name in reading.correction.weights:  # a user's labels know better
        return ranked
    rows = reading.tables[SKU.name].rows
    called = [one for one in rows if one.features.get("labelled_sku") and _is_called_sku(reading, one)]
    if len({one.key for one in called}) != 1 or called[0].features["is_gtin"]:  # several are those of variants
        return ranked
    return [(called[0], score), *(pair for pair in ranked[1:] if pair[0].key != called[0].key)]


def _is_called_sku(reading: Reading, code: Candidate) -> bool:
    """Whether its label, in its line or the one above, can mean nothing else."""
    lines = reading.passages[max(code.at - (not code.features["offset"]), 0) : code.at + 1]
    return bool(pattern("text", "sku_only").search(" ".join(one.text for one in lines)))


SKU = Task("sku", _rows, "sku", review=_review, pointable=True)


def find_gtin(reading: Reading) -> str | None:
    """A GTIN carries its own proof, the check digit, so it needs no scorer."""
    declared = (claim.value.replace("-", "") for claim in declared_offer(reading).claims("gtin"))
    on_page = {str(one.value) for one in after_cue("gtin", GTIN, reading)}
    return next(filter(_has_check_digit, (*declared, *(on_page if len(on_page) == 1 else ()))), None)
