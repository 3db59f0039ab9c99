"""A forum thread. The same posts are an article's comments."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from vbspider.schema.items import Post, ThreadItem
from vbspider.labelling.assemblers.common import common_fields, declared_fields
from vbspider.labelling.choice import Answers
from vbspider.labelling.fields.candidates import Candidate
from vbspider.labelling.fields.post_heads import POST_AUTHOR, POST_DATE
from vbspider.labelling.fields.posts import POSTS, post_passages
from vbspider.labelling.fields.title import TITLE
from vbspider.labelling.manuals import is_manual
from vbspider.labelling.markdown import write
from vbspider.labelling.reading import Reading, Task


def _best_of_each_post(reading: Reading, task: Task) -> dict[int, Candidate]:
    """Where posts repeat, each has an author and a time: a weak candidate that has no rival will do."""
    rows, scores = reading.tables[task.name].rows, reading.scores[task.name]
    values: dict[int, dict[Hashable, tuple[Candidate, float]]] = defaultdict(dict)
    for at in np.argsort(-scores, kind="stable").tolist():
        values[rows[at].post].setdefault(rows[at].key, (rows[at], scores[at]))
    best = {}
    for post, ranked in values.items():
        (one, score), *rest = ranked.values()
        if score > task.least or (len(values) > 1 and score > max(task.least / 5, 2 * rest[0][1] if rest else 0)):
            best[post] = one
    return best


def read_posts(answers: Answers, task: Task) -> list[tuple[Post, str]]:
    """Each post, with its text as Markdown."""
    reading, posts = answers.reading, []
    authors, dates = _best_of_each_post(reading, POST_AUTHOR), _best_of_each_post(reading, POST_DATE)
    for number, stretch in enumerate(answers.rows(task)):
        text, markdown = write(reading, post_passages(reading, stretch))
        post = Post(content=text, author=authors[number].value if number in authors else None)
        if number in dates:
            post.publication_date, post.published_at = dates[number].value.day, dates[number].value.iso
        posts.append((post, markdown))
    return posts


def assemble_thread(answers: Answers) -> ThreadItem:
    posts = read_posts(answers, POSTS)
    if not posts:
        return ThreadItem(**common_fields(answers), title=answers.value(TITLE))
    if is_manual(answers.reading):  # its sections may repeat like posts, but the text is more than they are
        return ThreadItem(**common_fields(answers), title=answers.value(TITLE), posts=[post for post, _ in posts])
    answers.rows(POSTS, "content", "content_markdown")
    return ThreadItem(
        **declared_fields(answers.reading),
        title=answers.value(TITLE),
        posts=[post for post, _ in posts],
        content="\n".join(post.content for post, _ in posts),
        content_markdown="\n\n---\n\n".join(markdown for _, markdown in posts),
    )
