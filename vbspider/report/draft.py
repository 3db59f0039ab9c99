"""One page being labelled: the user's labels over the model's guesses. Only the former are ever written."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from vbspider.analysis import Options, Trace, trace
from vbspider.blocks.screenshot import Screenshot
from vbspider.blocks.snapshot import INVISIBLE, Snapshot
from vbspider.datasets.align import align
from vbspider.datasets.labels import LabelledPage
from vbspider.errors import InputError
from vbspider.labelling.markdown import write
from vbspider.labelling.reading import Reading
from vbspider.labelling.text import squash
from vbspider.report import label_file
from vbspider.report.entries import POST_PARTS, entries_of, guess, no_value, read_label
from vbspider.report.view import View, as_text, describe, field_passages, passages_of
from vbspider.schema.fields import Field, Kind

Post = tuple[dict[str, Any], list[int]]  # its label and its passages


class Draft:
    def __init__(
        self, file: Path, page: Path, known: LabelledPage | None, snapshot: Snapshot, shot: Screenshot, options: Options
    ) -> None:
        self._file, self._snapshot, self._screenshot = file, snapshot, shot
        record = known.record if known else {}
        self._about = {
            "url": snapshot.url,
            "page": record.get("page") or page.relative_to(file.parent).as_posix(),
            "fetched_at": record.get("fetched_at") or snapshot.fetched_at.isoformat(timespec="seconds"),
        }
        self.labels: dict[str, Any] = dict(known.labels) if known else {}
        self.confirmed = is_confirmed(known)
        self._places: dict[str, list[int]] = {}  # the passages that labels were taken from in this sitting
        self._posts: list[Post] | None = None
        self._read(replace(options, page_type=known.page_type or "auto") if known else options)

    def _read(self, options: Options) -> None:
        self._options = options
        self._trace: Trace = trace(self._snapshot, options)
        self.page_type = self._trace.analysis.item.page_type

    @property
    def _reading(self) -> Reading:
        if self._trace.reading is None:
            raise InputError("this page has no text to label")
        return self._trace.reading

    @property
    def _entries(self) -> dict[str, Field]:
        return entries_of(self.page_type)

    def _guess(self, name: str) -> Any:
        return guess(self._trace.analysis.item, self._entries[name])

    def view(self) -> View:
        return describe(self._trace, self._screenshot, self._options)

    def state(self) -> View:
        return {
            "page_type": self.page_type,
            "confirmed": self.confirmed,
            "fields": [self._field(name) for name in self._entries],
        }

    def set_type(self, page_type: str) -> None:
        self._read(replace(self._options, page_type=page_type))
        self.page_type, self._posts = page_type, None
        self._save({})

    def assign(self, name: str, chosen: Sequence[int], *, toggle: bool = False) -> None:
        """Take the field from these passages. With `toggle`, add them to it, or take them out if all are in it."""
        if not chosen or not all(0 <= at < len(self._reading.passages) for at in chosen):
            raise InputError("select some text first: click it on the page or in the tree")
        if name == "posts" or name in POST_PARTS:
            self._assign_post(name, sorted(set(chosen)), toggle)
            return
        held = set(self._passages(name) if toggle else ())
        places = sorted(held - set(chosen) if held >= set(chosen) else held | set(chosen))
        value = (
            read_label(self._entries[name], self._text(name, places), self._reading)
            if places
            else no_value(self._entries[name])
        )
        self._save({name: value})
        self._places[name] = places

    def enter(self, name: str, text: str) -> None:
        """A typed value. No text says that the page has none."""
        if name == "posts" or name in POST_PARTS:
            self._enter_post(name, text)
        else:
            self._save(
                {
                    name: read_label(self._entries[name], text, self._reading, typed=True)
                    if text.strip()
                    else no_value(self._entries[name])
                }
            )
            self._places.pop(name, None)

    def forget(self, name: str) -> None:
        name = "posts" if name in POST_PARTS else name
        self._save({}, [name], confirmed=False)
        self._places.pop(name, None)
        self._posts = None

    def confirm(self) -> None:
        """The guesses on show become labels. An empty guess does not: the user may not have looked for that field."""
        names = [name for name in self._entries if name not in self.labels and name not in POST_PARTS]
        guesses = {name: value for name in names if (value := self._guess(name)) is not None}
        places = {name: self._passages(name) for name in guesses}
        self._save(guesses, confirmed=True)
        self._places |= places

    def _save(self, labels: dict[str, Any], removed: Collection[str] = (), confirmed: bool | None = None) -> None:
        confirmed = self.confirmed if confirmed is None else confirmed
        about = self._about | {"page_type": self.page_type, "confirmed": confirmed}
        label_file.update(self._file, about, labels, removed)
        self.labels = {name: value for name, value in self.labels.items() if name not in removed} | labels
        self.confirmed = confirmed

    def _text(self, name: str, places: Sequence[int]) -> str:
        passages = [self._reading.passages[at] for at in places]
        if self._entries[name].kind in (Kind.LONG_TEXT, Kind.POSTS):  # with its lists and tables, as an item has it
            return write(self._reading, passages)[0]
        return "\n".join(passage.text for passage in passages)

    def _locate(self, text: str) -> list[int]:
        passages = self._trace.tree.passages
        found = align([squash(one.text) for one in passages], [not one.flags & INVISIBLE for one in passages], text)
        return [at for at, target in enumerate(found) if target == 1]

    def _passages(self, name: str) -> list[int]:
        if name == "posts":
            return [at for _, places in self._held_posts() for at in places]
        if name in self._places or name in POST_PARTS:
            return self._places.get(name, [])
        if name not in self.labels or self.labels[name] == self._guess(name):
            return field_passages(self._trace, self._entries[name].name)
        return self._locate(as_text(self.labels[name])) if self.labels[name] else []

    def _field(self, name: str) -> View:
        own = ("posts" if name in POST_PARTS else name) in self.labels
        if name in POST_PARTS:
            text = "\n".join(as_text(post.get(POST_PARTS[name].name)) for post, _ in self._held_posts())
        elif name == "posts":
            text = "\n".join(" ".join(post["content"].split())[:60] for post, _ in self._held_posts())
        else:
            value = self.labels[name] if own else self._guess(name)
            # The last semicolon keeps "Lee, Ann" one entry when it is typed back.
            text = as_text(value) + (";" if isinstance(value, list) and len(value) == 1 and "," in value[0] else "")
        return {
            "name": name,
            "key": self._entries[name].key,
            "value": text,
            "own": own,
            "passages": self._passages(name),
        }

    def _held_posts(self) -> list[Post]:
        if self._posts is None:
            guessed = self._guess("posts") or []
            if self.labels.get("posts", guessed) == guessed:
                places = [passages_of(self._reading, row) for row in self._trace.sources.get("posts", ())]
                self._posts = list(zip(guessed, places, strict=True))
            else:
                self._posts = [(post, self._locate(post["content"])) for post in self.labels["posts"]]
        return self._posts

    def _save_posts(self, posts: list[Post]) -> None:
        self._save({"posts": [post for post, _ in posts]})
        self._posts = posts

    def _assign_post(self, name: str, chosen: list[int], remove: bool) -> None:
        posts, value = self._held_posts(), read_label(self._entries[name], self._text(name, chosen), self._reading)
        if name == "posts":
            touched = [post for post, places in posts if set(places) & set(chosen)]
            posts = [pair for pair in posts if not set(pair[1]) & set(chosen)]
            if not remove:
                posts.append(((touched[0] if touched else {}) | {"content": value}, chosen))
            self._save_posts(sorted(posts, key=lambda pair: pair[1][:1]))
            return
        # A post's head stands above or below its text, so it is the post with which it shares the smallest block.
        element = self._reading.passages[chosen[0]].element
        while not (near := [pair for pair in posts if any(element.first <= at < element.last for at in pair[1])]):
            if element.parent is None:
                raise InputError("mark the post first: select its text and press p")
            element = element.parent
        owner = next((pair for pair in near if pair[1][-1] >= chosen[0]), near[-1])[0]
        self._save_posts([(post | {POST_PARTS[name].name: value} if post is owner else post, at) for post, at in posts])

    def _enter_post(self, name: str, text: str) -> None:
        posts, lines = self._held_posts(), text.split("\n")
        if name == "posts":
            if text.strip():
                raise InputError("a post is not typed: select its text and press p")
            self._save_posts([])
            return
        if any(map(str.strip, lines[len(posts) :])):
            raise InputError(f"there are {len(posts)} posts: give one line for each")
        key, changed = POST_PARTS[name].name, []
        for (post, places), line in zip(posts, lines + [""] * len(posts), strict=False):
            part = {key: read_label(self._entries[name], line, self._reading, typed=True)} if line.strip() else {}
            changed.append(({one: value for one, value in post.items() if one != key} | part, places))
        self._save_posts(changed)


def is_confirmed(page: LabelledPage | None) -> bool:
    """A line from elsewhere is taken as finished."""
    return page is not None and bool(page.record.get("confirmed", True))
