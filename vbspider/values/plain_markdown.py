"""Markdown for a text of which only the lines are known."""

import re


def plain_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>#|])", r"\\\1", text).replace("\n", "\n\n")
