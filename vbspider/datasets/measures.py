"""When a value is right, and how a page's and a set's results add up. docs/figures.md defines the measures."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from itertools import chain, product
from statistics import fmean
from typing import Any, NamedTuple
from urllib.parse import unquote

from vbspider.labelling.text import name_key, squash, tokens
from vbspider.schema.fields import Field, Kind
from vbspider.schema.page_types import LABELS
from vbspider.values.addresses import picture_key

Record = Mapping[str, Any]
Matcher = Callable[[Any, Any], bool]  # a label, and an answer

SAME_NAME = 0.8  # the token F1 from which two names are one entry's


class Tally(NamedTuple):
    right: float
    spurious: float
    missed: float

    @classmethod
    def of_value(cls, labelled: object, answered: object, right: bool) -> Tally:
        return cls(1, 0, 0) if right else cls(0, bool(answered), bool(labelled))

    @classmethod
    def of_bags(cls, truth: Iterable[Hashable], answer: Iterable[Hashable]) -> Tally:
        wanted, given = Counter(truth), Counter(answer)
        both = sum(min(count, given[key]) for key, count in wanted.items())
        return cls(both, given.total() - both, wanted.total() - both)

    @property
    def precision(self) -> float:
        return self.right and self.right / (self.right + self.spurious)

    @property
    def recall(self) -> float:
        return self.right and self.right / (self.right + self.missed)

    @property
    def f1(self) -> float:
        return self.right and self.right / (self.right + (self.spurious + self.missed) / 2)


class Score(NamedTuple):
    pages: int  # or posts or entries, for their parts
    precision: float
    recall: float
    f1: float


def _words(value: Any) -> list[str]:
    """Those of a text, or of all the values in a list of records."""
    if isinstance(value, list):
        records = (one if isinstance(one, Mapping) else vars(one) for one in value)
        return [word for record in records for part in record.values() for word in tokens(str(part))]
    return tokens(value or "")


def text_f1(truth: Any, answer: Any) -> float:
    return Tally.of_bags(_words(truth), _words(answer)).f1


def _shingles(text: str) -> list[tuple[str, ...]]:
    words = tokens(text)
    return list(zip(words, words[1:], words[2:], words[3:], strict=False)) or ([tuple(words)] if words else [])


def _same_text(truth: Any, answer: Any) -> bool:
    return squash(str(truth)) == squash(str(answer))


def _same_amount(truth: Any, answer: Any) -> bool:
    try:
        return Decimal(str(truth)) == Decimal(str(answer))
    except InvalidOperation:
        return False


def _same_number(truth: Any, answer: Any) -> bool:
    """Pages round a mean to one decimal."""
    try:
        return abs(float(truth) - float(answer)) < 0.06
    except ValueError:
        return False


def _same_entries(truth: Sequence[str], answer: Sequence[str]) -> bool:
    return set(map(name_key, truth)) == set(map(name_key, answer))


def _one_of(same: Matcher) -> Matcher:
    return lambda accepted, answer: any(
        same(one, answer) for one in (accepted if isinstance(accepted, list) else [accepted])
    )


SAME: dict[Kind, Matcher] = {
    **dict.fromkeys([Kind.TEXT, Kind.OUTLET, Kind.DOI, Kind.INTEGER, Kind.CURRENCY], _one_of(_same_text)),
    **dict.fromkeys([Kind.LIST, Kind.NAMES], _same_entries),
    Kind.AVAILABILITY: _one_of(_same_text),
    Kind.NUMBER: _one_of(_same_number),
    Kind.MONEY: _one_of(_same_amount),
    Kind.DURATION: _one_of(_same_amount),
    Kind.URL: _one_of(lambda truth, answer: link_key(truth) == link_key(answer)),
    Kind.DATE: _one_of(lambda day, answer: day == str(answer)[:10]),
    Kind.IMAGE: lambda truth, answer: picture_key(truth) == picture_key(answer),
}


def _matcher(field: Field) -> Matcher | None:
    if field.overlap:
        return lambda truth, answer: text_f1(truth, answer) >= field.overlap
    return SAME.get(field.kind)


# For each label that is either right or wrong: whether a value matches it.
IS_RIGHT: dict[str, Matcher] = {name: same for name, field in LABELS.items() if (same := _matcher(field))}


def pair_posts(truth: Sequence[Record], texts: Sequence[str]) -> list[int | None]:
    """For each labelled post, the first unpaired text that is nearly its own."""
    free = {number: tokens(text) for number, text in enumerate(texts)}
    pairs = []
    for post in truth:
        own = tokens(post["content"])
        close = (
            number
            for number, words in free.items()
            if 2 * len(own) <= 3 * len(words) <= 4.5 * len(own) and Tally.of_bags(own, words).f1 >= 0.8
        )
        pairs.append(number := next(close, None))
        if number is not None:
            del free[number]
    return pairs


def _posts(name: str, truth: Sequence[Record], posts: Sequence[Record]) -> list[tuple[str, Tally]]:
    pairs = pair_posts(truth, [post.get("content") or "" for post in posts])
    found = len(pairs) - pairs.count(None)
    tallies = [(name, Tally(found, len(posts) - found, len(truth) - found))]
    for post, number in zip(truth, pairs, strict=True):
        twin = {} if number is None else posts[number]
        for field, key, same in (
            ("author", "author", _same_text),
            ("date", "publication_date", IS_RIGHT["publication_date"]),
        ):
            if post.get(key):
                tallies.append(
                    (
                        f"{name[:-1]}_{field}",
                        Tally.of_value(True, twin.get(key), bool(twin.get(key)) and same(post[key], twin[key])),
                    )
                )
    return tallies


def link_key(url: str | None) -> str:
    """
    >>> link_key("https://a.example/caf%C3%A9/#top")
    'a.example/café'
    """
    return unquote((url or "").partition("#")[0].partition("//")[2]).rstrip("/")


def pair_entries(truth: Sequence[Record], entries: Sequence[Record]) -> list[int | None]:
    """For each labelled entry, the first unpaired one with its address, or else with nearly its name."""
    free = {number: (link_key(one.get("url")), tokens(one.get("name") or "")) for number, one in enumerate(entries)}
    pairs = []
    for entry in truth:
        key, own = link_key(entry.get("url")), tokens(entry.get("name") or "")
        linked = (number for number, (other, _) in free.items() if key and key == other)
        named = (number for number, (_, words) in free.items() if Tally.of_bags(own, words).f1 >= SAME_NAME)
        pairs.append(number := next(chain(linked, named), None))
        if number is not None:
            del free[number]
    return pairs


# For each part of a listing's entry: whether a value matches its label.
ENTRY_IS_RIGHT: dict[str, Matcher] = {
    "name": lambda truth, answer: text_f1(truth, answer) >= SAME_NAME,
    "url": lambda truth, answer: link_key(truth) == link_key(answer),
    "price": _same_amount,
}


def _with_text_amounts(item: Record) -> Record:
    """As a feed has them, so that a price of zero is an answer."""
    return {name: str(value) if isinstance(value, Decimal) else value for name, value in item.items()}


def _entries(truth: Sequence[Record], entries: Sequence[Record]) -> list[tuple[str, Tally]]:
    """An entry's parts count only where the entry was found. A price of null says that it shows none."""
    entries = list(map(_with_text_amounts, entries))
    pairs = [(one, entries[at]) for one, at in zip(truth, pair_entries(truth, entries), strict=True) if at is not None]
    tallies = [("entries", Tally(len(pairs), len(entries) - len(pairs), len(truth) - len(pairs)))]
    for (entry, twin), (key, same) in product(pairs, ENTRY_IS_RIGHT.items()):
        if entry.get(key) or (key == "price" and key in entry):
            label, answer = entry[key], twin.get(key)
            tallies.append(
                (f"entry_{key}", Tally.of_value(label, answer, bool(label and answer) and same(label, answer)))
            )
    return tallies


def _tally_own(field: Field, truth: Any, answer: Any) -> Tally:
    """A zero is a value."""
    labelled, answered = (one not in (None, "", []) for one in (truth, answer))
    same = _matcher(field) or _one_of(_same_text)
    return Tally.of_value(labelled, answered, labelled and answered and same(truth, answer))


def tally_page(
    labels: Record, page_type: str | None, item: Record, own: Sequence[Field] = ()
) -> list[tuple[str, Tally]]:
    """One page's results for each of its labels. A page that gave no item has an empty one.

    `own` are the fields that a user has taught.
    """
    tallies = [(one.name, _tally_own(one, labels[one.name], item.get(one.name))) for one in own if one.name in labels]
    taught = {one.name for one in own}
    labels, item = ({name: value for name, value in one.items() if name not in taught} for one in (labels, item))
    item = {**_with_text_amounts(item), "title": item.get("title") or item.get("name")}
    content = item.get("content") or ""
    if page_type:
        tallies.append(("page_type", Tally.of_value(True, True, item.get("page_type") == page_type)))
    for name in IS_RIGHT.keys() & labels.keys():
        truth, answer = labels[name], item.get(name)
        tallies.append((name, Tally.of_value(truth, answer, bool(truth and answer) and IS_RIGHT[name](truth, answer))))
    gone, said = labels.get("availability") == ["OutOfStock"], item.get("availability") == "OutOfStock"
    if labels.get("availability") and (gone or said):
        tallies.append(("out_of_stock", Tally.of_value(gone, said, gone and said)))
    if "content" in labels:
        tallies.append(("content", Tally.of_bags(_shingles(labels["content"]), _shingles(content))))
    if "main_text" in labels:
        title, text = tokens(item["title"] or ""), tokens(content)
        lacks_title = content and " ".join(title) not in " ".join(tokens(content[:500]))
        tallies.append(("main_text", Tally.of_bags(tokens(labels["main_text"]), title + text if lacks_title else text)))
    if "must_have" in labels:
        flat = squash(content)
        kept, leaked = (
            sum(squash(snippet) in flat for snippet in labels.get(name, ())) for name in ("must_have", "must_not_have")
        )
        tallies.append(("snippets", Tally(kept, leaked, len(labels["must_have"]) - kept)))
    for name in (name for name in labels if name in LABELS and LABELS[name].kind is Kind.POSTS):
        tallies += _posts(name, labels[name], item.get(name) or [])
    if "entries" in labels:
        tallies += _entries(labels["entries"], item.get("entries") or [])
    return tallies


def add_up(name: str, tallies: Sequence[Tally]) -> Score:
    """Texts and a listing's entries are averaged page by page; all else is pooled."""
    if name in ("main_text", "entries"):
        return Score(
            len(tallies), *(fmean(getattr(one, rate) for one in tallies) for rate in ("precision", "recall", "f1"))
        )
    if name == "content":
        precision = fmean([one.precision for one in tallies if one.right + one.spurious] or [0])
        recall = fmean(one.recall for one in tallies)
        return Score(len(tallies), precision, recall, recall and 2 * precision * recall / (precision + recall))
    total = Tally(*map(sum, zip(*tallies, strict=True)))
    return Score(len(tallies), total.precision, total.recall, total.f1)


def score(pages: Iterable[list[tuple[str, Tally]]]) -> dict[str, Score]:
    """Each field's score over pages' tallies."""
    fields = defaultdict(list)
    for tallies in pages:
        for name, tally in tallies:
            fields[name].append(tally)
    return {name: add_up(name, fields[name]) for name in sorted(fields)}
