"""A news article or blog post."""

from __future__ import annotations

from vbspider.schema.items import NewsItem
from vbspider.labelling.assemblers.common import common_fields
from vbspider.labelling.assemblers.thread import read_posts
from vbspider.labelling.choice import Answers
from vbspider.labelling.fields.authors import AUTHORS
from vbspider.labelling.fields.dates import DATE, is_update
from vbspider.labelling.fields.posts import COMMENTS
from vbspider.labelling.fields.title import TITLE
from vbspider.labelling.reading import Reading
from vbspider.values.names import read_source


def publication(answers: Answers, *fields: str) -> tuple[str | None, str | None]:
    """The day, and the most exact time that the page gives for it."""
    for chosen in answers.rows(DATE, *fields):
        twins = answers.twins(DATE, chosen)
        own = [one for one in twins if not one.features["live_entry"] and not is_update(one)]
        if entries := [one for one in twins if one.features["live_entry"]]:
            twins = own or [min(entries, key=lambda one: one.value.iso)]
            chosen = twins[0]
        shown = next((one for one in twins if one.at >= 0), chosen)
        answers.raw["publication_date"] = shown.raw or shown.value.raw
        near = [one for one in twins if not is_update(one) and (one.at < 0 or abs(one.at - shown.at) < 3)]
        # Midnight is how a machine pads a day that has no time, and UTC how it hides the page's own zone.
        exact = max(
            near,
            key=lambda one: (
                "T00:00" not in one.value.iso,
                not one.value.relative,
                len(one.value.iso),
                not one.value.iso.endswith("+00:00"),
            ),
            default=None,
        )
        return chosen.value.day, exact.value.iso if exact else chosen.value.day
    return None, None


def chosen_authors(answers: Answers) -> list[str]:
    """The names as the page shows them, where it does: "Ann Lee" rather than a tag's "Lee, Ann"."""
    for chosen in answers.rows(AUTHORS):
        return list(next((one for one in answers.twins(AUTHORS, chosen) if one.at >= 0), chosen).value)
    return []


def _modified(answers: Answers, day: str | None) -> str | None:
    reading = answers.reading
    beside = [
        reading.headline,
        reading.body_bounds()[1],
        *(one.at for one in answers.sources.get("publication_date", ()) if one.at >= 0),
    ]
    for one in sorted(reading.tables[DATE.name].rows, key=lambda one: one.source != "modified"):
        if (
            is_update(one)
            and one.value.day >= (day or "")
            and (one.at < 0 or any(-3 < one.at - at < 8 for at in beside))
        ):
            answers.raw["modified_at"] = one.raw
            return str(one.value.iso)
    return None


def _source(reading: Reading) -> str | None:
    """The outlet credited between the headline and the text, or right under the text. A photo's credit is not it."""
    passages, (first, last) = reading.passages, reading.body_bounds()
    above = range(max(reading.headline - 2, 0), min(max(first, reading.headline + 3), reading.headline + 12))
    for at in (at for at in (*above, *range(last, last + 4)) if at < len(passages) and len(passages[at].text) < 150):
        text = passages[at].text
        if text.endswith((":", "：")) and len(text) < 9:  # the label in a box of its own
            text = " ".join(one.text for one in passages[at : at + 2])
        is_caption = reading.features["in_figure"][at] or (at > first and reading.features["picture_before"][at])
        if not is_caption and (source := read_source(text)):
            return source
    return next((one.value for one in reading.declared.claims("source") if "://" not in one.value), None)


def assemble_news(answers: Answers) -> NewsItem:
    day, published = publication(answers, "publication_date", "published_at")
    return NewsItem(
        **common_fields(answers),
        title=answers.value(TITLE),
        authors=chosen_authors(answers),
        publication_date=day,
        published_at=published,
        modified_at=_modified(answers, day),
        source=_source(answers.reading),
        # A form's notes and a counter's caption are set like comments, but nobody signs and dates them.
        comments=[post for post, _ in read_posts(answers, COMMENTS) if post.author or post.publication_date],
    )
