"""A page's posts while they are being marked, and which of them a name or a date belongs to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from vbspider.blocks.model import Element
from vbspider.labelling.fields.post_heads import AFTER, BEFORE
from vbspider.labelling.reading import Reading
from vbspider.report.label.entries import POST_PARTS
from vbspider.report.label.places import locate_text, showing

HEAD_SIZE = 40  # a line that is set like the marked one and is shorter than this is a name or a date, and not a text
SAME_HEAD = 3  # a name and a date this many passages apart are one post's


@dataclass(frozen=True)
class MarkedPost:
    """One without "content" is an author or a date that waits for its post's text, and is not saved."""

    label: Mapping[str, Any]
    text: tuple[int, ...] = ()  # its passages
    heads: Mapping[str, int] = field(default_factory=dict)  # the passages of its author and date

    @property
    def is_waiting(self) -> bool:
        return "content" not in self.label

    @property
    def position(self) -> int:
        return min(self.text or self.heads.values(), default=-1)

    def with_part(self, part: str, value: Any, at: int | None = None) -> MarkedPost:
        """An empty value takes the part away."""
        label, heads = dict(self.label), dict(self.heads)
        label.pop(part, None)
        heads.pop(part, None)
        return replace(
            self, label=label | ({part: value} if value else {}), heads=heads | ({} if at is None else {part: at})
        )


Posts = tuple[MarkedPost, ...]


def placed(labels: Sequence[Mapping[str, Any]], texts: Sequence[Sequence[int]] | None, reading: Reading) -> Posts:
    """Labelled or guessed posts with their places. Without `texts`, each is looked for after the one before it."""
    posts, first = [], 0
    for number, label in enumerate(labels):
        content = label["content"]
        text = texts[number] if texts else locate_text(content, reading, first) or locate_text(content, reading)
        heads = {}
        if text:
            around = [*range(text[0] - 1, max(text[0] - BEFORE, first) - 1, -1), *range(text[0], text[-1] + 1 + AFTER)]
            near = [at for at in around if at < len(reading.passages)]
            near.sort(key=lambda at: (reading.features["in_blockquote"][at], _size(_shared(reading, at, text[0]))))
            found = {part: showing(one, label.get(part), near, reading) for part, one in POST_PARTS.items()}
            heads, first = {part: at for part, at in found.items() if at is not None}, text[-1] + 1
        posts.append(MarkedPost(label, tuple(text), heads))
    return tuple(posts)


def with_text(posts: Posts, content: str, text: tuple[int, ...], reading: Reading) -> Posts:
    """It takes the place of the posts that it overlaps, and any author and date that were waiting for it."""
    touched = [one for one in posts if set(one.text) & set(text)]
    old = touched[0] if touched else MarkedPost({})
    new = MarkedPost({**old.label, "content": content}, text, old.heads)
    result = list(_inserted(without(posts, text), new))
    number = result.index(new)
    for waiting in [one for one in result if one.is_waiting and one.heads]:
        if all(_owner(result, part, at, reading) == number for part, at in waiting.heads.items()):
            new = MarkedPost({**new.label, **waiting.label}, text, {**new.heads, **waiting.heads})
            result[number], result[result.index(waiting)] = new, MarkedPost({})
    return tuple(one for one in result if one.label)


def without(posts: Posts, text: Sequence[int]) -> Posts:
    return tuple(one for one in posts if not set(one.text) & set(text))


def with_head_of(number: int, posts: Posts, part: str, value: Any, at: int) -> Posts:
    """The user names the post. The line then waits for no other."""
    rest = (one.with_part(part, None) if one.is_waiting and one.heads.get(part) == at else one for one in posts)
    return tuple(one for one in changed(tuple(rest), number, posts[number].with_part(part, value, at)) if one.label)


def with_head(posts: Posts, part: str, value: Any, at: int, reading: Reading) -> Posts:
    """An author or a date goes to its post. If that is not marked yet, it waits in a row of its own."""
    number = _owner(posts, part, at, reading)
    if number is None:
        near = (
            number
            for number, one in enumerate(posts)
            if one.is_waiting and abs(one.position - at) <= SAME_HEAD and one.heads.get(part, at) == at
        )
        number = next(near, None)
    if number is None:
        return _inserted(posts, MarkedPost({}).with_part(part, value, at))
    return changed(posts, number, posts[number].with_part(part, value, at))


def changed(posts: Posts, number: int, post: MarkedPost | None) -> Posts:
    return (*posts[:number], *([post] if post and post.label else []), *posts[number + 1 :])


def _inserted(posts: Posts, new: MarkedPost) -> Posts:
    number = next((number for number, one in enumerate(posts) if one.position > new.position), len(posts))
    return (*posts[:number], new, *posts[number:])


def _shared(reading: Reading, one: int, other: int) -> Element:
    element = reading.passages[one].element
    while element.parent and not element.first <= other < element.last:
        element = element.parent
    return element


def _size(element: Element) -> int:
    return element.last - element.first


def _owner(posts: Sequence[MarkedPost], part: str, line: int, reading: Reading) -> int | None:
    """A head belongs to the text with which it shares the smallest block, which may be a text not yet marked."""
    marked = {at: number for number, post in enumerate(posts) for at in post.text}
    if line in marked or not marked:
        return marked.get(line)
    peers, features = reading.peers, reading.features
    is_text = np.isin(peers, peers[list(marked)]) & ((peers != peers[line]) | (features["size"] >= HEAD_SIZE))
    is_text |= (features["prose"] * features["ends_sentence"] > 0) & (features["colons"] == 0)  # no line of a profile
    is_text[list(marked)], is_text[line] = True, False
    element = reading.passages[line].element
    while element.parent and not is_text[element.first : element.last].any():
        element = element.parent
    above, below = range(line - 1, element.first - 1, -1), range(line + 1, element.last)
    sides = [one.heads[part] > one.text[0] for one in posts if one.text and part in one.heads]
    side = next(
        (one for one in ((above, below) if 2 * sum(sides) > len(sides) else (below, above)) if is_text[one].any()), ()
    )
    begun = False
    for at in side:
        if at in marked:
            return None if _has_own(posts[marked[at]], part, line, reading) else marked[at]
        if begun and not is_text[at]:
            break
        begun |= bool(is_text[at])
    return None


def _has_own(post: MarkedPost, part: str, line: int, reading: Reading) -> bool:
    """Whether the post has this part from a line that is plainly more its own than the new one."""
    head, text = post.heads.get(part, line), post.text[0]
    if head == line or head in post.text:
        return False
    is_twin = reading.peers[head] == reading.peers[line] and (head < text) != (line < text)
    return bool(is_twin) or _size(_shared(reading, head, text)) < _size(_shared(reading, line, text))
