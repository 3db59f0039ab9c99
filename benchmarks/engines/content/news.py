"""A local paper, in English or Chinese, with brief, long and multi-page articles."""

from __future__ import annotations

from dataclasses import replace

from .things import Article, Block, Content, Edits
from .writer import Writer

PARAGRAPHS = [1, 0, 5, 9, 3, 12, 2, 6, 4, 7]  # after the lead
MULTI_PAGE = {6, 16}


def news(language: str) -> Content:
    writer = Writer(f"news_{language}")
    articles = [_article(writer, number, *row) for number, row in enumerate(writer.words["articles"], 1)]
    correction = Block("paragraph", writer.words["correction"])
    edits = Edits(
        added=articles[-2:],
        changed=[
            replace(articles[2], blocks=[*articles[2].blocks, correction]),
            replace(articles[5], blocks=[*articles[5].blocks, correction]),  # on its last page
            replace(articles[7], title=writer.words["corrected_title"]),
        ],
        removed=[articles[9]],
    )
    return writer.content(articles[:-2], edits)


def _article(writer: Writer, number: int, category: int, title: str, lead: str) -> Article:
    words, day = writer.words, 4 * number
    paragraphs = writer.paragraphs("sentences", PARAGRAPHS[(number - 1) % len(PARAGRAPHS)])
    blocks = [Block("paragraph", text) for text in [lead, *paragraphs]]
    if len(blocks) > 6:
        blocks.insert(3, Block("heading", writer.random.choice(words["headings"])))
        blocks.insert(5, Block("quote", writer.fill(writer.random.choice(words["quotes"]))))
    if len(blocks) > 10:
        blocks.insert(8, Block("list", "\n".join(map(writer.fill, words["points"]))))
    if number in MULTI_PAGE:
        blocks.insert(12, Block("page_break"))
        blocks.insert(6, Block("page_break"))
    return Article(
        id=number,
        title=title,
        author=writer.random.choice(words["authors"]),
        time=writer.time(day),
        category=words["categories"][category],
        tags=writer.random.sample(words["tags"], number % 3) + (words["rare_tags"] if number == 4 else []),
        blocks=blocks,
        comments=writer.replies([0, 0, 6, 1, 0, 3, 0][number % 7], day),
    )
