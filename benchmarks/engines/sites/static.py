"""Engines whose sites are Markdown files and a folder, `public`, that any web server can serve."""

from __future__ import annotations

import re
import sys
from contextlib import AbstractContextManager
from pathlib import Path

from ..content.things import Article
from ..engine import Engine
from ..processes import free_port, listening, require, run

MARKS = {"heading": "## ", "quote": "> ", "list": "- "}


class StaticEngine(Engine):
    def install(self, folder: Path) -> None:
        """Most of them come from npm."""
        run(require("npm", "Node.js"), "install", "--prefix", folder, "--ignore-scripts", "--no-audit", *self.packages)

    def serve(self, data: Path) -> AbstractContextManager[int]:
        port = free_port()
        command = sys.executable, "-m", "http.server", "--bind", "127.0.0.1", str(port)
        return listening(*command, address=port, log=data / "server.log", cwd=data / "public")

    def slug(self, article: Article) -> str:
        """A file name from the article's first title. A corrected title does not change it."""
        first = next((thing for thing in self.content.things if thing.id == article.id), article)
        return re.sub(r"\W+", "-", first.title).strip("-")


def as_markdown(article: Article) -> str:
    """The article's text. These engines have no page breaks."""
    blocks = [[MARKS.get(block.kind, "") + line for line in block.text.splitlines()] for block in article.blocks]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines) + "\n"


def write(file: Path, text: str) -> None:
    """Write a file unless it has this text already, so that its `Last-Modified` is true."""
    file.parent.mkdir(parents=True, exist_ok=True)
    if not file.exists() or file.read_text(encoding="utf-8") != text:
        file.write_text(text, encoding="utf-8")
