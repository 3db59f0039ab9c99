"""One page being labelled: the user's labels over the model's guesses. Only the former are ever written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from vbspider.analysis import Trace
from vbspider.errors import InputError
from vbspider.labelling.reading import Reading
from vbspider.report.fields import field_passages, passages_of
from vbspider.report.label import posts as marking
from vbspider.report.label.entries import POST_PARTS, entries_of, guess, is_main, is_typable, read_typed
from vbspider.report.label.places import locate
from vbspider.report.label.selection import Selection, read_selection
from vbspider.schema.fields import Kind
from vbspider.schema.page_type import PageType


@dataclass(frozen=True)
class PageState:
    """All that a user has said of a page. Undo puts an earlier one back."""

    url: str
    page_type: str
    labels: Mapping[str, Any] = field(default_factory=dict)
    confirmed: bool = False
    stored: bool = False  # it has a line in the label file
    fetched_at: str = ""
    # The rest is not saved.
    places: Mapping[str, Sequence[int]] = field(default_factory=dict)  # the passages that labels were taken from
    posts: marking.Posts | None = None
    shelved: Mapping[tuple[str, Kind], Any] = field(default_factory=dict)  # labels of the types that it had before

    def labelled(self, name: str, value: Any, places: Sequence[int] | None = None) -> PageState:
        kept = {other: at for other, at in self.places.items() if other != name}
        return replace(self, labels={**self.labels, name: value}, places=kept | ({name: places} if places else {}))

    def retyped(self, old: PageType, new: PageType) -> PageState:
        """Labels that the new type does not show leave the file, and come back if the type does."""
        shown = {(name, one.kind) for name, one in entries_of(new).items()}
        fields = {(name, old.labels[name].kind): value for name, value in self.labels.items() if name in old.labels}
        fields = {**self.shelved, **fields}
        labels = {name: value for name, value in self.labels.items() if name not in old.labels}
        labels |= {name: value for (name, kind), value in fields.items() if (name, kind) in shown}
        shelved = {key: value for key, value in fields.items() if key not in shown}
        return replace(self, page_type=new.name, labels=labels, shelved=shelved, confirmed=False, posts=None)


class Draft:
    """Each change gives the page's next state, or raises InputError."""

    def __init__(self, state: PageState, page_type: PageType, trace: Trace) -> None:
        self.state, self.type, self.trace = state, page_type, trace
        self.entries = entries_of(page_type)

    @property
    def reading(self) -> Reading:
        if self.trace.reading is None:
            raise InputError("this page has no text to label")
        return self.trace.reading

    def guess(self, name: str) -> Any:
        return guess(self.trace.analysis.item, self.entries[name])

    def value(self, name: str) -> Any:
        return self.state.labels[name] if name in self.state.labels else self.guess(name)

    def passages(self, name: str) -> Sequence[int]:
        if name in self.state.places:
            return self.state.places[name]
        if (value := self.value(name)) is None or self.trace.reading is None:
            return []
        if value == self.guess(name):
            return field_passages(self.trace, self.entries[name].name)
        return locate(self.entries[name], value, self.reading)

    @cached_property
    def posts(self) -> marking.Posts:
        name = self.type.posts_field
        if self.state.posts is not None or not name or self.trace.reading is None:
            return self.state.posts or ()
        labels, rows = self.value(name) or [], self.trace.sources.get(name, ())
        is_guess = labels == self.guess(name) and len(rows) == len(labels)
        return marking.placed(
            labels, [passages_of(self.reading, row) for row in rows] if is_guess else None, self.reading
        )

    def assign(self, name: str, selection: Selection) -> PageState:
        entry = self.entries[name]
        value = read_selection(entry, selection, self.reading)
        if entry.kind is Kind.POSTS:
            return self._with_posts(marking.with_text(self.posts, value, selection.passages, self.reading))
        return self.state.labelled(name, value, selection.passages)

    def toggle(self, name: str, selection: Selection) -> PageState:
        """Add the selection to the field, or take it out if the field has all of it. What was typed stays."""
        entry, chosen = self.entries[name], set(selection.passages)
        if entry.kind is Kind.POSTS:
            if (rest := marking.without(self.posts, selection.passages)) == self.posts:
                raise InputError("no marked post is selected, so none was removed")
            return self._with_posts(rest)
        old, held = self.value(name), set(self.passages(name))
        if entry.kind in (Kind.LIST, Kind.NAMES, Kind.RECORDS):
            entries = _toggled(old or [], read_selection(entry, selection, self.reading))
            # A line may hold several names or keywords, so those are looked for anew.
            return self.state.labelled(name, entries, sorted(held ^ chosen) if entry.kind is Kind.RECORDS else None)
        if entry.kind not in (Kind.TEXT, Kind.LONG_TEXT) or not old:
            return self.assign(name, selection)
        places = tuple(sorted(held - chosen if held >= chosen else held | chosen))
        if (
            not selection.is_dragged
            and held
            and old == read_selection(entry, Selection(tuple(sorted(held))), self.reading)
        ):
            return self.assign(name, Selection(places)) if places else self.enter(name, "")
        text, new = old[0] if isinstance(old, list) else old, selection.texts(self.reading)
        joint = "\n" if entry.kind is Kind.LONG_TEXT else " "
        if not all(line in text for line in new):
            return self.enter(name, joint.join([text, *(line for line in new if line not in text)]))
        for line in new:
            text = text.replace(line + joint, "", 1) if line + joint in text else text.replace(line, "", 1)
        return self.enter(name, text)

    def enter(self, name: str, text: str) -> PageState:
        """A typed value. No text says that the page has none."""
        entry = self.entries[name]
        if text.strip() and (entry.kind is Kind.POSTS or not is_typable(entry)):
            raise InputError(f"{name} cannot be typed")
        if entry.kind is Kind.POSTS:
            return self._with_posts(())
        return self.state.labelled(name, read_typed(entry, text, self.reading))

    def accept(self, name: str) -> PageState:
        """The field's guess becomes its label."""
        if (value := self.guess(name)) is None:
            raise InputError(f"there is no guess for {name}")
        return self.state.labelled(name, value)

    def forget(self, name: str) -> PageState:
        state = self.state
        labels, places = (
            {key: one for key, one in kept.items() if key != name} for kept in (state.labels, state.places)
        )
        posts = None if name == self.type.posts_field else state.posts
        return replace(state, labels=labels, places=places, posts=posts, confirmed=False)

    def confirm(self) -> PageState:
        """The guesses on show become labels. An empty guess does not: the user may not have looked for that field."""
        if any(one.is_waiting for one in self.state.posts or ()):
            raise InputError("an author or a date has no post yet: mark that post's text, or remove its row")
        guesses = {name: self.guess(name) for name, one in self.entries.items() if is_main(one)}
        labels = {name: value for name, value in guesses.items() if value is not None} | dict(self.state.labels)
        return replace(self.state, labels=labels, confirmed=True)

    def assign_head(self, part: str, selection: Selection, number: int | None = None) -> PageState:
        """A post's author or date. Without the post's number, its place on the page decides."""
        value, at = read_selection(POST_PARTS[part], selection, self.reading), selection.passages[0]
        if number is None:
            return self._with_posts(marking.with_head(self.posts, part, value, at, self.reading))
        self._post(number)
        return self._with_posts(marking.with_head_of(number, self.posts, part, value, at))

    def enter_head(self, part: str, text: str, number: int) -> PageState:
        post = self._post(number)
        value = read_typed(POST_PARTS[part], text, self.reading)
        post = post.with_part(part, value, post.heads.get(part) if value else None)
        return self._with_posts(marking.changed(self.posts, number, post))

    def remove_post(self, number: int) -> PageState:
        self._post(number)
        return self._with_posts(marking.changed(self.posts, number, None))

    def _post(self, number: int) -> marking.MarkedPost:
        if not 0 <= number < len(self.posts):
            raise InputError("there is no such post: reload the page")
        return self.posts[number]

    def _with_posts(self, posts: marking.Posts) -> PageState:
        name, labels = str(self.type.posts_field), [dict(one.label) for one in posts if not one.is_waiting]
        # A name that waits for its post says nothing of the others, and least of all that there are none.
        is_same = any(one.is_waiting for one in (*posts, *self.posts)) and labels == (self.value(name) or [])
        return replace(self.state if is_same else self.state.labelled(name, labels), posts=posts)


def _toggled(old: list[Any], new: list[Any]) -> list[Any]:
    def key(one: Any) -> Any:
        """A listing's entry is known by its address."""
        return one.get("url", one) if isinstance(one, dict) else one

    held, given = list(map(key, old)), list(map(key, new))
    if all(one in held for one in given):
        return [one for one in old if key(one) not in given]
    return old + [one for one in new if key(one) not in held]
