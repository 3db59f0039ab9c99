"""An article's Markdown as the plain HTML of Zyte's `articleBodyHtml`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

# How each kind of token is written whose content must stay text.
TEXT_TOKENS = {"html_block": "<p>{}</p>\n", "html_inline": "{}", "math_block": "<p>$${}$$</p>\n", "math_inline": "${}$"}


def render_article(markdown: str) -> tuple[str, list[str]]:
    """The HTML, and the addresses of its pictures."""
    parser = _parser()
    tokens = parser.parse(markdown)
    pictures = [str(one.attrs["src"]) for block in tokens for one in block.children or () if one.type == "image"]
    return f"<article>\n{parser.renderer.render(tokens, parser.options, {})}</article>", pictures


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"xhtmlOut": False}).enable(["table", "strikethrough"])
    parser.use(dollarmath_plugin, allow_labels=False)
    for name in TEXT_TOKENS:
        parser.add_render_rule(name, _as_text)
    return parser


def _as_text(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    """The only tag that our Markdown holds is the line break of a table's cell."""
    token = tokens[at]
    if (token.type, token.content) == ("html_inline", "<br>"):
        return token.content
    return TEXT_TOKENS[token.type].format(escape(token.content, quote=False))
