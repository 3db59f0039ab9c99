"""A theme's template as plain HTML, without the engine that it was written for.

Django, Jinja and Handlebars templates are read alike. Parents, includes and macros are pasted in, a loop runs once, a
condition takes its first branch, and every value becomes `PLACEHOLDER`. The content is put in afterwards, by selector.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

PLACEHOLDER = "…"
COMMENT = re.compile(r"\{#.*?#\}|\{% comment %\}.*?\{% endcomment %\}|\{\{!.*?\}\}", re.S)
TAG = re.compile(r"(\{%.*?%\}|\{\{\{.*?\}\}\}|\{\{.*?\}\})", re.S)
CONDITIONS = ("if", "ifCond", "unless")
SECTIONS = (*CONDITIONS, "for", "each", "block", "macro", "call")
BRANCHES = ("else", "elif", "empty")


@dataclass
class Tag:
    verb: str  # "text", "value", or the tag's first word
    rest: str = ""
    branches: list[list["Tag"]] = field(default_factory=lambda: [[]])

    @property
    def name(self) -> str:
        """Of the file, block or macro."""
        found = re.search(r"[\w./-]+", self.rest)
        return found[0] if found else ""


def parse(source: str) -> list[Tag]:
    open_tags = [Tag("template")]
    for part in TAG.split(COMMENT.sub("", source)):
        inner = part.strip("{%-} \n")
        if not TAG.fullmatch(part):
            verb, rest = "text", part
        elif part.startswith("{%") or re.match(r"[#/>]|else$", inner):
            verb, rest = [
                *re.sub("^/", "end", inner.lstrip("#")).replace(">", "include ", inner[0] == ">").split(None, 1),
                "",
            ][:2]
        else:
            verb, rest = "value", inner
        if verb in BRANCHES:
            open_tags[-1].branches.append([])
        elif verb == f"end{open_tags[-1].verb}":
            open_tags.pop()
        else:
            open_tags[-1].branches[-1].append(tag := Tag(verb, rest))
            open_tags += [tag] * (verb in SECTIONS)
    return open_tags[0].branches[0]


def named(tags: list[Tag], verb: str) -> Iterator[tuple[str, list[Tag]]]:
    for tag in tags:
        if tag.verb == verb:
            yield tag.name, tag.branches[0]
        for branch in tag.branches:
            yield from named(branch, verb)


class Templates:
    """The templates of one folder. A condition that matches `false` takes its last branch, or none."""

    def __init__(self, folder: Path, false: str = "", pasted: dict[str, str] | None = None) -> None:
        self.folder, self.false = folder, false
        self.pasted = pasted or {}  # the file that a custom tag or a value stands for
        self.macros: dict[str, list[Tag]] = {}
        for path in sorted(folder.rglob("*.jinja")):
            self.macros |= named(parse(path.read_text("utf-8")), "macro")

    def html(self, name: str, blocks: dict[str, list[Tag]] | None = None) -> str:
        path = self.folder / name
        path = path if path.suffix else path.with_suffix(".hbs")
        if not path.is_file():
            return ""  # a part of another package
        source = path.read_text("utf-8")
        tags = parse(source)
        blocks = dict(named(tags, "block")) | (blocks or {})
        if parent := re.search(r"""\{%-? extends ["'](.+?)["']""", source):
            return self.html(parent[1], blocks)
        return self._write(tags, blocks)

    def _write(self, tags: list[Tag], blocks: dict[str, list[Tag]], caller: str = "") -> str:
        return "".join(self._write_one(tag, blocks, caller) for tag in tags)

    def _write_one(self, tag: Tag, blocks: dict[str, list[Tag]], caller: str) -> str:
        body = tag.branches[0]
        if tag.verb == "text":
            return tag.rest
        if file := self.pasted.get(tag.name if tag.verb == "value" else tag.verb):
            return self.html(file)
        if tag.verb in ("value", "call"):
            if macro := self.macros.get(tag.name.rpartition(".")[2]):
                return self._write(macro, blocks, self._write(body, blocks, caller))
            return caller if tag.name == "caller" else PLACEHOLDER
        if tag.verb == "include":
            return self.html(tag.name)
        if tag.verb in ("trans", "translate") and tag.rest:
            return PLACEHOLDER
        if tag.verb == "block":
            body = blocks.get(tag.name, body)
        elif tag.verb in CONDITIONS and self.false and re.search(self.false, tag.rest):
            body = tag.branches[-1] if len(tag.branches) > 1 else []
        return "" if tag.verb == "macro" else self._write(body, blocks, caller)
