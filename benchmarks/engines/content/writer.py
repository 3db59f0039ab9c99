"""Makes text from the sentences in this folder's TOML files, the same each time."""

from __future__ import annotations

import random
import re
import tomllib
from datetime import datetime, timedelta
from pathlib import Path

from .things import Content, Edits, Post, Thing

START = datetime(2025, 2, 3, 9, 0)


class Writer:
    def __init__(self, name: str) -> None:
        self.words = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
        self.random = random.Random(name)

    def fill(self, sentence: str) -> str:
        """Replace each {slot} with one of its words, and {n} with a number."""

        def choose(slot: re.Match[str]) -> str:
            if slot[1] == "n":
                return str(self.random.randint(3, 95))
            return self.random.choice(self.words["slots"][slot[1]])

        return re.sub(r"\{(\w+)\}", choose, sentence)

    def paragraphs(self, pool: str, count: int) -> list[str]:
        """Paragraphs of one to three sentences. No sentence comes twice until the pool is used up."""
        space = "" if self.words["language"].startswith("zh") else " "
        sizes = [self.random.randint(1, 3) for _ in range(count)]
        sentences: list[str] = []
        while len(sentences) < sum(sizes):
            sentences += self.random.sample(self.words[pool], len(self.words[pool]))
        return [space.join(self.fill(sentences.pop()) for _ in range(size)) for size in sizes]

    def time(self, day: int, minutes: int = 0) -> str:
        return (START + timedelta(days=day, minutes=minutes + self.random.randrange(50))).isoformat()

    def replies(self, count: int, day: int) -> list[Post]:
        """Readers' posts, some hours apart, after the given day's morning."""
        return [
            Post(
                self.random.choice(self.words["readers"]),
                self.time(day, 310 * number),
                self.paragraphs("replies", self.random.choice([1, 1, 1, 2, 3])),
            )
            for number in range(1, count + 1)
        ]

    def content(self, things: list[Thing], edits: Edits) -> Content:
        site = {key: self.words[key] for key in ("name", "language", "about_title", "about", "categories")}
        return Content(**site, things=things, edits=edits)
