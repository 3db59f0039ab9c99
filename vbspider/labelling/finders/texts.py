"""The main text, a thread's posts and an article's comments."""

from __future__ import annotations

from vbspider.labelling.body import BODY
from vbspider.labelling.choice import Answers, best_of_each_record
from vbspider.labelling.fields.permalinks import find_permalinks
from vbspider.labelling.fields.post_heads import POST_AUTHOR, POST_DATE
from vbspider.labelling.fields.posts import COMMENTS, POSTS, post_passages
from vbspider.labelling.finders.finder import Finder, Values
from vbspider.labelling.manuals import is_manual
from vbspider.labelling.markdown import write
from vbspider.labelling.task import Task
from vbspider.schema.items import Post


def _read_posts(answers: Answers, task: Task) -> list[tuple[Post, str]]:
    """Each post, with its text as Markdown."""
    reading, stretches, posts = answers.reading, answers.rows(task), []
    authors, dates = best_of_each_record(reading, POST_AUTHOR), best_of_each_record(reading, POST_DATE)
    urls = find_permalinks(reading, stretches, dates)
    for number, stretch in enumerate(stretches):
        text, markdown = write(reading, post_passages(reading, stretch))
        post = Post(content=text, author=authors[number].value if number in authors else None, url=urls.get(number))
        if number in dates:
            post.publication_date, post.published_at = dates[number].value.day, dates[number].value.iso
        posts.append((post, markdown))
    return posts


def _content(answers: Answers) -> Values:
    text, markdown = write(answers.reading, answers.rows(BODY, "content", "content_markdown"))
    return {"content": text or None, "content_markdown": markdown or None}


def _posts(answers: Answers) -> Values:
    """A thread's text is its posts. A manual's sections may repeat like posts, but its text is more than they are."""
    posts = _read_posts(answers, POSTS)
    values: Values = {"posts": [post for post, _ in posts]}
    if posts and not is_manual(answers.reading):
        answers.rows(POSTS, "content", "content_markdown")
        values["content"] = "\n".join(post.content for post, _ in posts)
        values["content_markdown"] = "\n\n---\n\n".join(markdown for _, markdown in posts)
    return values


def _comments(answers: Answers) -> Values:
    """A form's notes and a counter's caption are set like comments, but nobody signs and dates them."""
    return {"comments": [post for post, _ in _read_posts(answers, COMMENTS) if post.author or post.publication_date]}


FINDERS = {
    "content": Finder(_content, (BODY,)),
    "posts": Finder(_posts, (POSTS, POST_AUTHOR, POST_DATE)),
    "comments": Finder(_comments, (COMMENTS, POST_AUTHOR, POST_DATE)),
}
