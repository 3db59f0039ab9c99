"""What the user clicked or dragged over, and the label that it gives a field."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from vbspider.blocks.model import Passage
from vbspider.errors import InputError
from vbspider.labelling.candidate import Candidate
from vbspider.labelling.choice import best_of_each_value
from vbspider.labelling.fields.entry_names import CUT_SHORT
from vbspider.labelling.fields.entry_records import main_link
from vbspider.labelling.markdown import write
from vbspider.labelling.reading import Reading
from vbspider.labelling.text import squash
from vbspider.report.label import lines
from vbspider.report.label.entries import (
    PAIR,
    POST_PARTS,
    as_label,
    is_entries,
    is_typable,
    read_pairs,
    read_text,
    unreadable,
)
from vbspider.schema.fields import Field, Kind
from vbspider.values.by_kind import FINDERS, find_values

PICTURES = (Kind.IMAGE, Kind.IMAGES)
LINKS = (Kind.URL, Kind.FILE)


@dataclass(frozen=True)
class Selection:
    passages: tuple[int, ...] = ()
    start: int | None = None  # of a drag, in the first passage
    end: int | None = None  # and in the last
    pointer: int | None = None  # the character that was clicked
    picture: int | None = None

    @classmethod
    def checked(cls, given: dict[str, Any], reading: Reading) -> Selection:
        """Raises InputError."""
        chosen, numbers = (
            given.get("passages", []),
            [given.get(name) for name in ("start", "end", "pointer", "picture")],
        )
        picture = numbers[-1]
        if not (
            isinstance(chosen, list)
            and all(isinstance(at, int) and 0 <= at < len(reading.passages) for at in chosen)
            and all(number is None or (isinstance(number, int) and number >= 0) for number in numbers)
            and (chosen if picture is None else picture < len(reading.tree.pictures))
        ):
            raise InputError("select some text first: click a line on the page, or drag over its words")
        return cls(tuple(sorted(set(chosen))), *numbers)

    @property
    def is_dragged(self) -> bool:
        return self.start is not None or self.end is not None

    def texts(self, reading: Reading) -> list[str]:
        texts = [reading.passages[at].text for at in self.passages]
        if texts:
            texts[-1] = texts[-1][: self.end]
            texts[0] = texts[0][self.start :]
        return [text for text in map(str.strip, texts) if text]


def read_selection(field: Field, selection: Selection, reading: Reading) -> Any:
    """Dragged text is taken as it is, and a clicked line is searched for the value. Raises InputError."""
    passages, texts = [reading.passages[at] for at in selection.passages], selection.texts(reading)
    text = "\n".join(texts)
    if field.kind in PICTURES or field.kind in LINKS:
        if not (address := _address(field, selection, passages, reading)):
            raise unreadable(field, text or "This picture")
        return [address] if field.kind is Kind.IMAGES else address
    if not texts:
        raise InputError(f"{field.label} is read from text: click a line, or drag over its words")
    if field.kind in (Kind.LONG_TEXT, Kind.POSTS):
        if texts == [one.text.strip() for one in passages]:  # with its lists and tables, as an item has it
            text = write(reading, passages)[0]
        return text if field.kind is Kind.POSTS else read_text(field, text, reading, exact=selection.is_dragged)
    if is_entries(field):
        return _listed(field, passages, reading)
    if not is_typable(field):
        raise InputError(f"{field.label} cannot be selected: accept the guess, or leave it unlabelled")
    if field.kind is Kind.RECORDS:
        return read_pairs(field, _paired(texts))
    if field.kind is Kind.LIST:
        return _entries(field, selection, passages, reading)
    if selection.is_dragged or len(passages) > 1:
        return read_text(field, text, reading, exact=selection.is_dragged)
    return _from_line(field, passages[0], selection.pointer, reading)


def _from_line(field: Field, passage: Passage, pointer: int | None, reading: Reading) -> Any:
    text = passage.text
    if field is POST_PARTS["author"]:
        return lines.poster_in(passage, pointer, reading)
    if field.kind is Kind.TEXT and field.label != "title":
        return read_text(field, lines.text_in(field, passage, pointer), reading, exact=True)
    # A built-in price or count knows its own words, such as "was" and "sold".
    if field.kind in FINDERS and (field.taught or not (field.cue or field.kind is Kind.MONEY)):
        found = find_values(field.kind, text, reading.now, reading.locale)
        clicked = [one for one in found if pointer is not None and one.start <= pointer < one.end]
        if clicked:
            return read_text(field, text[clicked[0].start : clicked[0].end], reading, exact=True)
        _, start, end = lines.piece_for(field, text, pointer)
        if field.taught and any(start <= one.start < end for one in found):
            text = text[start:end]
        elif field.kind is not Kind.DATE and (one := _best_candidate(field, passage, reading)):
            text = str(one.value)
    return read_text(field, text, reading)


def _best_candidate(field: Field, passage: Passage, reading: Reading) -> Candidate | None:
    """The model can tell a rating from the number of reviews beside it."""
    ranked = best_of_each_value(reading, field.name) if field.name in reading.tables and not field.taught else []
    rows = reading.tables[field.name].rows if ranked else ()
    keys = {one.key for one in rows if one.at == passage.index}
    return next((one for one, _ in ranked if one.key in keys), None)


def _listed(field: Field, passages: list[Passage], reading: Reading) -> list[dict[str, str]]:
    """An entry for each page that the lines link to, with the first link's text as its name."""
    names: dict[str, str] = {}
    for passage in passages:
        link = main_link(passage)
        if url := reading.address(link.href if link else next(_links_around(passage, reading), None)):
            name = passage.text[link.start : link.end] if link else passage.text
            names.setdefault(url, link.hint if link and link.hint and CUT_SHORT.search(name) else name)
    if not names:
        raise InputError(f"{field.label} are marked by their names: select a line that links to an entry's page")
    return [{"url": url, "name": name.strip()} for url, name in names.items()]


def _links_around(passage: Passage, reading: Reading) -> Iterator[str]:
    return (href for href, linked in reading.tree.links if linked is passage)


def _address(field: Field, selection: Selection, passages: list[Passage], reading: Reading) -> str | None:
    if selection.picture is not None:
        picture = reading.tree.pictures[selection.picture]
        return reading.address(picture.source if field.kind in PICTURES else picture.href)
    if field.kind in PICTURES:
        return None
    at = selection.pointer if selection.start is None else selection.start
    links = [span for span in passages[0].spans if span.href]
    clicked = [span for span in links if at is not None and span.start <= at < span.end]
    around = _links_around(passages[0], reading)
    written = [word for word in " ".join(selection.texts(reading)).split() if word.startswith(("http://", "https://"))]
    return reading.address(next(iter([*(span.href for span in clicked + links), *around, *written]), None))


def _paired(texts: list[str]) -> list[str]:
    """A table gives a name and its value in two passages."""
    rest, paired = (" ".join(text.split()) for text in texts), []
    for text in rest:
        paired.append(text if PAIR.fullmatch(text) else f"{text.rstrip(':： ')}\t{next(rest, '')}".strip())
    return paired


def _entries(field: Field, selection: Selection, passages: list[Passage], reading: Reading) -> list[str]:
    """Several lines are an entry each. One line is cut at its links or commas, unless it is an entry of a list."""
    texts = [" ".join(text.split()) for text in selection.texts(reading)]
    if len(texts) > 1:
        return [text for text in texts if squash(text)]
    passage, text = passages[0], texts[0]
    label = None if selection.is_dragged else lines.LABEL.match(text)
    beside = reading.peers[max(passage.index - 1, 0) : passage.index + 2]
    if (
        field.taught
        and not label
        and (passage.element.tag == "li" or (beside == reading.peers[passage.index]).sum() > 1)
    ):
        return texts
    links = [
        passage.text[span.start : span.end].strip()
        for span in passage.spans
        if span.href and span.end > (selection.start or 0) and span.start < (selection.end or len(passage.text))
    ]
    if len(links) > 1 and 2 * len("".join(links)) > len(text) - (label.end() if label else 0):
        return list(as_label(field, links))
    return list(read_text(field, text[label.end() :] if label else text, reading, exact=selection.is_dragged))
