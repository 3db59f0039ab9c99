"""A forum with unanswered, short and multi-page threads."""

from __future__ import annotations

from dataclasses import replace

from .things import Content, Edits, Post, Thread
from .writer import Writer

REPLIES = [3, 44, 0, 6, 1, 2, 9, 4, 22, 2, 0, 5, 1, 7, 3]


def forum() -> Content:
    writer = Writer("forum")
    threads = [_thread(writer, number, *row) for number, row in enumerate(writer.words["threads"], 1)]
    first, *others = threads[3].posts
    corrected = replace(first, paragraphs=[*first.paragraphs, writer.words["correction"]])
    edits = Edits(
        added=threads[-2:],
        changed=[
            replace(threads[0], posts=threads[0].posts + writer.replies(1, day=200)),
            replace(threads[1], posts=threads[1].posts + writer.replies(2, day=201)),
            replace(threads[3], posts=[corrected, *others]),
        ],
        removed=[threads[5]],
    )
    return writer.content(threads[:-2], edits)


def _thread(writer: Writer, number: int, category: int, title: str, question: str) -> Thread:
    day = 5 * number
    author = writer.random.choice(writer.words["readers"])
    first = Post(author, writer.time(day), [question, *writer.paragraphs("sentences", number % 3)])
    replies = writer.replies(REPLIES[(number - 1) % len(REPLIES)] // (1 if number <= len(REPLIES) else 3), day)
    return Thread(number, title, writer.words["categories"][category], [first, *replies])
