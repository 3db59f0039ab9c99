"""Pages that are no content: bot checks, login and consent walls, error pages and empty shells.

A wall opens by saying what it is, and says little else. Its words alone decide nothing, since a news brief may use
them too. They are weighed against the signs of an item: a byline, a date, a price and what the page declares.
"""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from vbspider.labelling import labeller
from vbspider.labelling.cards import find_cards
from vbspider.labelling.choice import Answers
from vbspider.labelling.cues import WALLS, pattern
from vbspider.labelling.fields.authors import AUTHORS
from vbspider.labelling.fields.dates import DATE
from vbspider.labelling.fields.prices import PRICE
from vbspider.labelling.fields.stock import AVAILABILITY
from vbspider.labelling.fields.title import SEPARATOR
from vbspider.labelling.model import Model
from vbspider.labelling.reading import Reading
from vbspider.labelling.task import Task
from vbspider.schema.page_types import type_named

# Amounts of text, in letters.
LITTLE_TEXT = 700  # of main text: a page with more is no wall
SHELL_TEXT = 40  # on the whole page
OPENING_TEXT = 150  # of main text: a notice after more is about replying or reading on, not about the page
OWN_TEXT = 40  # beside the notice, for a byline or a date to belong to
NOTICE = 12  # passages after the headline that may hold the notice
LONGEST_ANSWER = 80  # a row of buttons
MOST_OF = 0.4  # the share of a sentence from which a cue is its message, and not a phrase in it
ENOUGH = 2  # points: one sentence whose message is the cue, or two that mention it, with nothing against
CONSENT = "consent_wall"
ARTICLE_TYPES = {"article", "newsarticle", "blogposting"}  # not Open Graph's, which many sites put on every page
SENTENCE = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")


class Notice(NamedTuple):
    points: int
    speaks: bool  # the text says so, and not the title alone
    lines: list[int]  # the passages that are nothing but a message to the visitor


def find_wall(model: Model, reading: Reading, detected: str) -> str | None:
    """The reason why the page is no content, if it is none."""
    size = reading.features["size"]
    main = size * (reading.body_scores > 0.5)
    if main.sum() > LITTLE_TEXT:
        return None
    notices = {wall: _notice(reading, wall) for wall in WALLS} | {CONSENT: _gate(reading)}
    wall = max(notices, key=lambda wall: notices[wall].points)
    points, speaks, lines = notices[wall]
    if points >= ENOUGH:
        has_text = main.sum() - main[[reading.headline, *lines]].sum() > OWN_TEXT
        # An error page among menus and teasers looks like a listing. A listing may only bear such a name.
        # And the lines around a form look like posts.
        kind = "other" if wall == CONSENT or (speaks and type_named(detected).is_index) else detected
        if points - _item_points(model, reading, kind, has_text) >= ENOUGH:
            return wall
    if (
        reading.type.has_offer
        and reading.page_type != detected
        and not any(_shows(model, reading, task) for task in (PRICE, AVAILABILITY))
    ):
        return "empty"  # whatever stands in for a product that was asked for, in whatever language
    if size.sum() < SHELL_TEXT:
        return "empty"
    asks_for_script = size.sum() < LITTLE_TEXT and any("javascript" in one.text.lower() for one in reading.passages)
    if asks_for_script and main.sum() < 200 and not any(_shows(model, reading, task) for task in (DATE, PRICE)):
        return "empty"
    return None


def _points(cue: re.Pattern[str], parts: list[str]) -> int:
    """2 if the cue is the message of one of these sentences or titles, and 1 if one mentions it."""
    shares = (sum(map(len, (found[0] for found in cue.finditer(part)))) / len(part) for part in parts if part)
    best = max(shares, default=0)
    return (best > 0) + (best >= MOST_OF)


def _notice(reading: Reading, wall: str) -> Notice:
    """How strongly the page's title and first lines say that it is this wall."""
    cue, features, headline = pattern("walls", wall), reading.features, reading.headline
    titles = [text for text in (reading.tree.head.get("title", ""), reading.passages[headline].text) if len(text) < 100]
    in_title = _points(cue, [part for title in titles for part in SEPARATOR.split(title)])
    near = np.arange(headline, min(headline + NOTICE, len(reading.passages)))
    main = features["size"][near] * (reading.body_scores[near] > 0.5)
    around = reading.in_margins[near]
    opening = (main.cumsum() - main < OPENING_TEXT) & (features["link_share"][near] < 0.9) & (around == 0)
    in_text, lines = 0, []
    for at in near[opening & (features["size"][near] < 300)].tolist():
        text = reading.passages[at].text
        said = _points(cue, SENTENCE.split(text)) if text not in titles else 0
        if said or in_title:
            said = min(said + bool(pattern("text", "to_visitor").search(text)), 2)
        in_text = max(in_text, said)
        lines += [at] * (said == 2 and at != headline)
    asks_password = wall == "login_wall" and any(
        one.kind == "password" and headline < one.position <= near[opening].max(initial=-1) + 1
        for one in reading.tree.controls
    )
    return Notice(in_title + in_text + 2 * asks_password, bool(in_text or asks_password), lines)


def _gate(reading: Reading) -> Notice:
    """A page that opens with a question about cookies or age, and has the button to answer it.

    A banner with the same words floats over the page, or follows what the page has to say.
    """
    features, headline = reading.features, reading.headline
    near = np.arange(headline, min(headline + NOTICE, len(reading.passages)))
    own = near[(features["fixed"][near] == features["fixed"][headline]) & (reading.in_margins[near] == 0)].tolist()
    texts = [reading.passages[at].text for at in own]
    answers = (
        text for at, text in zip(own, texts, strict=True) if features["button_share"][at] + features["links"][at]
    )
    is_asked = any(map(pattern("gates", "question").search, texts[:2]))
    if is_asked and any(len(text) < LONGEST_ANSWER and pattern("gates", "answer").fullmatch(text) for text in answers):
        return Notice(ENOUGH + 1, True, [])
    return Notice(0, False, [])


def _item_points(model: Model, reading: Reading, detected: str, has_text: bool) -> int:
    """How much speaks for a real page. A byline counts only where there is a text for it to sign."""
    if detected == "thread":  # its posts may well quote a notice
        has_text |= reading.user_links[reading.headline :].sum() > 1 or _shows(model, reading, DATE)
    has_substance = detected not in ("news", "other") and (has_text or reading.features["size"].sum() > LITTLE_TEXT)
    points = 2 * has_substance + 2 * _shows(model, reading, PRICE)
    if has_text:
        signed = _shows(model, reading, AUTHORS) or reading.user_links[reading.headline :][:NOTICE].any()
        declared = reading.declared.claims("published") or reading.declared.types & ARTICLE_TYPES
        points += bool(signed) + _shows(model, reading, DATE) + bool(declared) + (detected == "news")
    return points


def _shows(model: Model, reading: Reading, task: Task) -> bool:
    """Whether the model finds this field in view, whatever type the page is read as."""
    if task.name not in reading.scores:
        labeller.run(model, reading, task)
    answers = Answers(reading, model.calibrations)
    places = [twin.at for chosen in answers.rows(task) for twin in answers.twins(task, chosen)]
    return any(at >= 0 and not _is_about_others(reading, at) for at in places)


def _is_about_others(reading: Reading, at: int) -> bool:
    """A menu, a sidebar or a teaser has bylines and prices too, and keeps them on an error page."""
    return bool(reading.in_margins[at] or find_cards(reading).holds[at])
