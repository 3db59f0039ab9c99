"""The byline of an article or a paper: its authors, dates and source."""

from __future__ import annotations

from vbspider.labelling.choice import Answers
from vbspider.labelling.fields.authors import AUTHORS
from vbspider.labelling.fields.dates import DATE, is_update
from vbspider.labelling.fields.title import TITLE
from vbspider.labelling.finders.finder import Finder, Values, answer_of
from vbspider.labelling.reading import Reading
from vbspider.values.names import read_source

BESIDE = range(-2, 8)  # passages after a landmark that still belong with it
SAME_LINE = 3  # passages: a time that is further from the chosen date is another event's
# Where a source is credited, in passages: from above the headline down to the text, and below the text.
ABOVE_HEADLINE, BELOW_TEXT = 2, 4
BELOW_HEADLINE = 3, 12  # at least, and at most
LONGEST_CREDIT, LONGEST_LABEL = 150, 9  # characters


def _publication(answers: Answers) -> Values:
    """The day, and the most exact time that the page gives for it."""
    for chosen in answers.rows(DATE, "publication_date", "published_at"):
        twins = answers.twins(DATE, chosen)
        own = [one for one in twins if not one.features["live_entry"] and not is_update(one)]
        if entries := [one for one in twins if one.features["live_entry"]]:
            twins = own or [min(entries, key=lambda one: one.value.iso)]
            chosen = twins[0]
        shown = next((one for one in twins if one.at >= 0), chosen)
        answers.raw["publication_date"] = shown.raw or shown.value.raw
        near = [one for one in twins if not is_update(one) and (one.at < 0 or abs(one.at - shown.at) < SAME_LINE)]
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
        return {"publication_date": chosen.value.day, "published_at": exact.value.iso if exact else chosen.value.day}
    return {}


def _authors(answers: Answers) -> Values:
    """The names as the page shows them, where it does: "Ann Lee" rather than a tag's "Lee, Ann"."""
    for chosen in answers.rows(AUTHORS):
        return {"authors": list(next((one for one in answers.twins(AUTHORS, chosen) if one.at >= 0), chosen).value)}
    return {}


def _modified(answers: Answers) -> Values:
    """An update that is declared, or stands by the headline, the date or the end of the text."""
    reading, published = answers.reading, answers.sources.get("publication_date", ())
    beside = [reading.headline, reading.body_bounds()[1], *(one.at for one in published if one.at >= 0)]
    day = published[0].value.day if published else ""
    for one in sorted(reading.tables[DATE.name].rows, key=lambda one: one.source != "modified"):
        if is_update(one) and one.value.day >= day and (one.at < 0 or any(one.at - at in BESIDE for at in beside)):
            answers.raw["modified_at"] = one.raw
            return {"modified_at": one.value.iso}
    return {}


def _source(reading: Reading) -> str | None:
    """The outlet credited between the headline and the text, or right under the text. A photo's credit is not it."""
    passages, (first, last) = reading.passages, reading.body_bounds()
    least, most = (reading.headline + reach for reach in BELOW_HEADLINE)
    above = range(max(reading.headline - ABOVE_HEADLINE, 0), min(max(first, least), most))
    for at in (*above, *range(last, last + BELOW_TEXT)):
        if at >= len(passages) or len(passages[at].text) >= LONGEST_CREDIT:
            continue
        text = passages[at].text
        if text.endswith((":", "：")) and len(text) < LONGEST_LABEL:  # the label in a box of its own
            text = " ".join(one.text for one in passages[at : at + 2])
        is_caption = reading.features["in_figure"][at] or (at > first and reading.features["picture_before"][at])
        if not is_caption and (source := read_source(text)):
            return source
    return next((one.value for one in reading.declared.claims("source") if "://" not in one.value), None)


FINDERS = {
    "title": answer_of(TITLE),
    "publication_date": Finder(_publication, (DATE,)),
    "modified_at": Finder(_modified, (DATE,)),
    "authors": Finder(_authors, (AUTHORS,)),
    "source": Finder(lambda answers: {"source": _source(answers.reading)}),
}
