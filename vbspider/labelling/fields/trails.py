"""Reading some passages as a breadcrumb trail: its steps, and which of them are the home page and the page itself."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from vbspider.blocks.model import Passage
from vbspider.blocks.snapshot import INVISIBLE, UNSEEN
from vbspider.labelling.reading import Reading
from vbspider.labelling.text import likeness, squash, tokens
from vbspider.values.addresses import route_as_path
from vbspider.values.detail_words import phrase_pattern, phrase_set
from vbspider.values.schema_trails import Step
from vbspider.values.wording import fold

ARROWS = ">»›→＞≫▶▸►❯⟩〉➔➜"
ARROW = re.compile(f"[{ARROWS}]")
EDGES = ARROWS + " /\\|｜·•-–—:：‹«<\u200b\ufeff"
ICON = re.compile(r"[\ue000-\uf8ff]|(?:keyboard_arrow|arrow|chevron|navigate)_[a-z_]+")  # an icon font's glyph or name
COUNTER = re.compile(r"(?<=\S) ?\((?!(?:19|20)\d\d\))[\d,.]+\)$")  # of a category's products; not a year
LETTER = re.compile(r"[^\W_]")
# The root of a site, or of one of its languages.
ROOT = re.compile(
    r"(?:(?:https?:)?//[^/?#]+|(?=[/.]|index|default))\.?(?:/[a-z]{2}(?:[-_][a-z]{2})?){0,2}"
    r"/?(?:(?:index|default|home)(?:\.\w+)?)?/?(?:#.*)?",
    re.IGNORECASE,
)
NOWHERE = ("#", "javascript:")
LIKE_TITLE = 0.7  # from this share of common words, a step without a link is the page itself


def _names(text: str, at_slashes: bool) -> list[str]:
    if not LETTER.search(text):
        return []
    pieces = re.split(f"[{ARROWS}]| / " if at_slashes else ARROW, text)
    return [name for piece in pieces if LETTER.search(name := ICON.sub("", piece).strip(EDGES))]


def _steps_of(passage: Passage) -> Iterator[Step]:
    text, position = passage.text, 0
    # What is unseen in a line that shows is said to screen readers, such as "current page".
    marked = sorted(span for span in passage.spans if span.href or span.flags & UNSEEN)
    for span in marked:
        if span.start >= position:
            yield from (Step(name, "") for name in _names(text[position : span.start], False))
            position = span.end
            if span.href and LETTER.search(name := ICON.sub("", text[span.start : span.end]).strip(EDGES)):
                yield Step(name, "" if span.href.startswith(NOWHERE) else span.href)
    yield from (Step(name, "") for name in _names(text[position:], not marked))


def _is_in_submenu(passage: Passage, first: int) -> bool:
    """Whether it is one of the choices that drop down from a step."""
    element, in_list = passage.element.parent, False
    while element and element.first >= first:
        if in_list and element.tag == "li":
            return True
        in_list |= element.tag in ("ul", "ol") and element.last - element.first > 1
        element = element.parent
    return False


def read_steps(reading: Reading, first: int, last: int) -> list[Step]:
    """Every name in these passages, with its link. Separators and links that go back are no steps."""
    passages = reading.passages[first:last]
    passages = [one for one in passages if not one.flags & INVISIBLE] or passages
    if len(passages) > 3:
        passages = [one for one in passages if not _is_in_submenu(one, first)] or passages
        links = [sum(bool(span.href) for span in one.spans) for one in passages]
        if links.count(1) > 1:  # each step has a passage, so a row of links is a menu
            passages = [one for one, count in zip(passages, links, strict=True) if count < 3]
    back = phrase_pattern("trail", "back", r"{}(?:$| (?:to|zu\w*|à|au|a|al|ao|para|naar|do|к)\b|(?<![a-z]))")
    steps = [step for one in passages for step in _steps_of(one) if not back.match(fold(step.name))]
    steps = steps[: steps.index(steps[0], 2)] if steps and steps[0] in steps[2:] else steps  # a copy for small screens
    plain = [step.name for step in steps[:-1] if not step.link]  # a font may draw a digit or a letter as an arrow
    marks = {name for name in plain if len(name.encode()) == 1 or (len(name) < 4 and plain.count(name) > 1)}
    return [step._replace(name=COUNTER.sub("", step.name)) for step in steps if step.link or step.name not in marks]


def without_lead_in(steps: list[Step]) -> list[Step]:
    """Without "You are here:", which may share its text with the first step."""
    found = phrase_pattern("trail", "lead_in", r"{}[是为]?\s*(?::\s*|$)").match(fold(steps[0].name))
    if not found:
        return steps
    rest = steps[0].name[found.end() :]
    return [*[steps[0]._replace(name=rest)] * bool(rest), *steps[1:]]


class Ends:
    """Knows the two ends of a page's trail."""

    def __init__(self, reading: Reading, title: str) -> None:
        self._reading, self._title_key, self._title_words = reading, squash(title), set(tokens(title))

    @cached_property
    def _site(self) -> set[str]:
        host = self._reading.url.partition("//")[2].partition("/")[0].removeprefix("www.")
        return {
            squash(name) for name in (host, host.partition(".")[0], self._reading.declared.first("site_name") or "")
        }

    @cached_property
    def _addresses(self) -> set[str]:
        reading = self._reading
        return {_plain(reading.url), _plain(reading.address(reading.declared.first("canonical")) or reading.url)}

    def is_home(self, step: Step) -> bool:
        if step.name.lower() in phrase_set("trail", "home") or step.name.endswith(("首页", "首頁")):
            return True
        return bool(ROOT.fullmatch(step.link)) or squash(step.name) in self._site

    def title_likeness(self, step: Step) -> float:
        """1 where the step is the title, or its beginning cut short."""
        name, title = squash(step.name), self._title_key
        if name == title or (step.name.endswith(("...", "…")) and title.startswith(name)):
            return 1
        return likeness(set(tokens(step.name)), self._title_words)

    def opens_tab(self, step: Step) -> bool:
        """Whether the tab's title begins with the step, as it does with the page's own name."""
        return squash(self._reading.tree.head.get("title", "")).startswith(squash(step.name))

    def shares_slug(self, step: Step) -> bool:
        """Whether its address ends as the page's does: a shop may file one product under several categories."""
        slug = _plain("//" + step.link).rpartition("/")[2]
        return len(slug) > 3 and any(one.endswith("/" + slug) for one in self._addresses)

    def is_this_page(self, step: Step) -> bool:
        if step.link:
            return _plain(self._reading.address(step.link) or "") in self._addresses
        return step.name.lower() in phrase_set("trail", "this_page") or self.title_likeness(step) >= LIKE_TITLE


def _plain(url: str) -> str:
    return unquote(route_as_path(url).partition("//")[2]).removeprefix("www.").rstrip("/").lower()


def inner_steps(ends: Ends, steps: list[Step]) -> Iterator[tuple[list[Step], dict[str, float]]]:
    """The steps between the ends. Where an end is in doubt, the trail is offered with it and without."""
    if (
        len(steps) > 2
        and ends.is_this_page(steps[0])
        and all(step.link for step in steps[1:])
        and not ends.is_home(steps[0])
    ):
        steps = steps[::-1]  # a stylesheet turns them round
    home = next((at for at, step in enumerate(steps[:3]) if ends.is_home(step)), -1)
    own = next((at for at in range(home + 1, len(steps)) if ends.is_this_page(steps[at])), len(steps))
    if own == len(steps) > home + 1 and ends.title_likeness(steps[-1]) == 1:
        own -= 1
    inner, has_end = steps[home + 1 : own], own < len(steps)
    features: dict[str, float] = {"home_at": home, "ends_here": has_end, "after_end": len(steps) - own - has_end}
    if not inner:
        yield [], features
        return
    features |= {"last_linked": bool(inner[-1].link), "first_linked": bool(inner[0].link)}
    features |= {"last_like_title": ends.title_likeness(inner[-1]), "last_length": len(inner[-1].name)}
    features["last_shares_slug"] = ends.shares_slug(inner[-1])
    unlinked = next((at for at, step in enumerate(reversed(inner)) if step.link), 1)
    features |= {"last_opens_tab": ends.opens_tab(inner[-1]), "last_has_digits": any(map(str.isdigit, inner[-1].name))}
    for cuts_first in range(1 + (home < 0)):
        for cuts_last in sorted({0, int(bool(unlinked or not has_end)), unlinked}):
            if kept := inner[cuts_first : len(inner) - cuts_last]:
                yield kept, features | {"cuts_first": cuts_first, "cuts_last": cuts_last}
