"""The CSS side of a redesign: selectors rewritten to match the same elements, with the same specificity."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Collection

MARK = "data-v"  # on swapped elements, their former tag in code; on wrappers, a code of its own
TESTS = "data-w"  # the codes of the `[class*=…]` and `[id^=…]` selectors that an element matched

ESCAPE = r"\\(?:[0-9a-fA-F]{1,6}\s?|[^\n])"
NAME = rf"(?:[\w\-\x80-\U0010ffff]|{ESCAPE})++"
STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
PIECE = re.compile(rf"""/\*.*?(?:\*/|\Z)|{STRING}|url\(\s*+[^"')][^)]*+\)|\\.|[{{}};]""", re.DOTALL | re.IGNORECASE)
SIMPLE = re.compile(
    rf"""\[(?:{STRING}|[^\]])*+\]|{STRING}|[.\#](?!\d){NAME}|::?(?:part|lang|dir)\([^)]*\)|::?{NAME}|{NAME}""",
    re.DOTALL,
)
ATTRIBUTE = re.compile(rf"\[\s*(class|id)\s*([~|^$*]?)=\s*({STRING}|{NAME})\s*([iIsS]?)\s*\]", re.IGNORECASE)
ARGUMENTS = re.compile(r"(?<!\\)\([^()]*\)")
# An element with one of these lays its children out itself, and a wrapper would come between them.
ARRANGES = re.compile(
    r"\s*(?:display\s*:(?!\s*(?:block|none|inline-block|list-item|flow-root)\b)|height\s*:(?!\s*auto)|column)", re.I
)
OPERATORS: dict[str, Callable[[str, str], bool]] = {
    "": lambda value, part: value == part,
    "~": lambda value, part: part in value.split(),
    "|": lambda value, part: value == part or value.startswith(part + "-"),
    "^": lambda value, part: bool(part) and value.startswith(part),
    "$": lambda value, part: bool(part) and value.endswith(part),
    "*": lambda value, part: bool(part) and part in value,
}


def _unescaped(name: str) -> str:
    def character(found: re.Match[str]) -> str:
        digits = re.match("[0-9a-fA-F]+", found[0][1:])
        return chr(min(int(digits[0], 16), 0x10FFFF)) if digits else found[0][1]

    return re.sub(ESCAPE, character, name) if "\\" in name else name


class Restyler:
    """Rewrites a page's stylesheets, and notes what its elements must then do to look the same."""

    def __init__(self, seed: int, swapped: Collection[str], *, quirks: bool) -> None:
        self._seed, self._swapped, self._quirks = seed, swapped, quirks
        self._tests: dict[str, tuple[str, str, str, bool]] = {}
        self._parents: dict[str, set[frozenset[str]]] = {}  # compounds that may get no wrapper, by one of their parts

    def code(self, name: str) -> str:
        """A name without words in it. In quirks mode, classes and ids match in any letter case."""
        text = f"{self._seed} {name.lower() if self._quirks else name}".encode(errors="replace")
        return "x" + hashlib.blake2b(text, digest_size=5).hexdigest()

    def sheet(self, css: str) -> str:
        parts, statement, position = [], [], 0
        selectors: list[str] = []  # of the open rules
        for piece in PIECE.finditer(css):
            statement.append(css[position : piece.start()])
            mark, position = piece[0], piece.end()
            if mark not in ("{", "}", ";"):
                statement.append("" if mark.startswith("/*") else mark)
                continue
            text, statement = "".join(statement), []
            if mark == "{":
                is_selector = not text.lstrip().startswith("@") or text.lstrip().startswith("@scope")
                selectors.append(text if is_selector else selectors[-1] if selectors else "")
                if is_selector:
                    self._protect(text, ">")
                    text = SIMPLE.sub(self._simple, text)
            elif selectors and ARRANGES.match(text):
                self._protect(selectors[-1], ",")
            if mark == "}" and selectors:
                selectors.pop()
            parts += [text, mark]
        return "".join([*parts, *statement, css[position:]])

    def passed_tests(self, attributes: dict[str, str]) -> list[str]:
        return [
            code
            for code, (name, operator, part, folded) in self._tests.items()
            if name in attributes
            and OPERATORS[operator](attributes[name].lower() if folded else attributes[name], part)
        ]

    def may_wrap(self, tag: str, attributes: dict[str, str]) -> bool:
        """Whether no rule could depend on this element being its children's parent. In doubt, no."""
        own = {tag, "#" + attributes.get("id", ""), *("." + name for name in attributes.get("class", "").split())}
        own = {part.lower() for part in own} | {"[" + name for name in attributes}
        if any(map(ARRANGES.match, attributes.get("style", "").split(";"))):
            return False
        return not any(compound <= own for part in own for compound in self._parents.get(part, ()))

    def _protect(self, selector: str, before: str) -> None:
        """Note the compounds that stand before a child combinator (">") or at a selector's end (",")."""
        if before == ">" and ">" not in selector:
            return
        flat = re.sub(r":not\([^()]*\)", "", selector)
        for text in (flat, ARGUMENTS.sub("", flat)) if "(" in flat else (flat,):
            for left in (text + ",").split(before)[:-1]:
                compound = re.split(r"(?<!\\)[\s>+~,(]+", left.strip())[-1]
                parts = [_unescaped(part).lower() for part in SIMPLE.findall(compound)]
                if {":before", ":after", "::before", "::after"} & set(parts):
                    continue
                needed = frozenset(
                    re.split(r"[~|^$*=\]]", one)[0] if one[0] == "[" else one for one in parts if one[0] != ":"
                )
                if needed:
                    self._parents.setdefault(min(needed), set()).add(needed)

    def _simple(self, found: re.Match[str]) -> str:
        text = found[0]
        if text[0] in ".#":
            return text[0] + self.code(text[0] + _unescaped(text[1:]))
        if test := ATTRIBUTE.fullmatch(text):
            name, operator, part, flag = test.groups()
            part, folded = _unescaped(part[1:-1] if part[0] in "\"'" else part), flag.lower() == "i"
            self._tests[self.code(text)] = (name.lower(), operator, part.lower() if folded else part, folded)
            return f"[{TESTS}~={self.code(text)}]"
        if (tag := text.lower()) in self._swapped:
            return f":is({tag}:where(:not([{MARK}])),:where([{MARK}={self.code(tag)}]))"
        return text
