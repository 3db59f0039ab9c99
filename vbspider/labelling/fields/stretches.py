"""Fields that are a stretch of passages: a product's description and a paper's abstract."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, combinations, dropwhile, takewhile

import numpy as np

from vbspider.blocks.model import Passage
from vbspider.blocks.snapshot import HIDDEN, PREFORMATTED, TRANSPARENT, UNREACHABLE
from vbspider.labelling.candidate import Candidate, Ranked
from vbspider.labelling.cards import find_cards
from vbspider.labelling.cues import after_label, any_named, pattern
from vbspider.labelling.fields.candidates import tabulate
from vbspider.labelling.fields.description_lines import DESCRIPTION_LINES
from vbspider.labelling.markdown import plain_text
from vbspider.labelling.memo import once_a_page
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Table
from vbspider.labelling.task import Task
from vbspider.labelling.text import likeness, squash, tokens, words
from vbspider.values.availability import is_offer_label, read_statement
from vbspider.values.counts import is_buy_button

BARS = (0.15, 0.3, 0.5, 0.7)  # shares of the best line's score
MOST = 70
RIVALS = 10
UNSEEN = HIDDEN | TRANSPARENT  # clipped text is what "read more" would show
MOST_PASSAGES = 120
SIZES = (25, 12_000)
RECORD = re.compile(r"@\w+\s*\{|^TY  -|^%0 ", re.MULTILINE)  # BibTeX, RIS or EndNote
FACT = re.compile(r"[^:：]{1,20}[:：].{1,25}")  # a list of these above the prose is the specification
MARKED = re.compile("[\\^\xb2\xb3\xb9\u2070-\u209c]|~~")
AVERAGED = ("link_share", "ends_sentence", "in_table", "in_li", "digit_share", "trails_off")


def _stretches(reading: Reading, cue: str) -> Iterator[tuple[int, int, int, str]]:
    """First passage, end, group and kind: each group, each section under a label, and each run of prose."""
    outline, features, passages = reading.outline, reading.features, reading.passages
    size, heading = features["size"], features["heading"]
    sizes, linked = outline.totals(size), outline.totals(size * features["link_share"])
    fitting = (
        (sizes > SIZES[0])
        & (sizes < SIZES[1])
        & (linked < sizes * 0.4)
        & (outline.last - outline.first < MOST_PASSAGES)
    )
    for group in np.flatnonzero(fitting).tolist():
        yield int(outline.first[group]), int(outline.last[group]), group, "group"
    for at, passage in enumerate(passages):
        rest = after_label(cue, passage.text[:60]) if size[at] < SIZES[1] else None
        if rest is None or features["link_share"][at] > 0.9:
            continue
        if rest:
            yield at, at + 1, int(outline.own[at]), "labelled"
        start = at + (not rest)
        if start < len(passages):
            group = int(outline.around[0][at] if outline.last[outline.around[0][at]] > start else outline.around[1][at])
            stop = min(int(outline.last[group]), start + MOST_PASSAGES)
            level = min(heading[at], 6)
            end = next((end for end in range(start + 1, stop) if heading[end] <= level or _ends(reading, end)), stop)
            if end > start:
                yield at, end, group, "section"
    yield from _likely_stretches(reading) if cue == "description" else ()
    prose = (reading.body_scores > 0.4) & (heading > 2)
    edges = np.flatnonzero(np.diff(prose, prepend=False, append=False)).reshape(-1, 2)
    for start, end in edges.tolist():
        if end - start < MOST_PASSAGES:
            yield start, end, int(outline.around[0][start]), "run"


def _likely_stretches(reading: Reading) -> Iterator[tuple[int, int, int, str]]:
    """For each of a few bars, the run of passages in which the lines above that bar outweigh the others most."""
    scores, size = reading.per_passage(DESCRIPTION_LINES.name), reading.features["size"]
    for bar in BARS:
        running = np.append(0, np.cumsum((scores - bar * scores.max()) * size))
        end = int((running - np.minimum.accumulate(running)).argmax())
        if end:
            start = int(running[:end].argmin())
            yield start, end, int(reading.outline.around[0][start]), "likely"


def _expected_overlap(reading: Reading, candidates: list[Candidate]) -> None:
    """How well each stretch would match the description, if the scores of the lines are right."""
    scores, size = reading.per_passage(DESCRIPTION_LINES.name), reading.features["size"]
    expected, best_line = (scores * size / reading.features["repeats"]).sum() + 1, scores.max()
    for one in (shown := [one for one in candidates if one.at >= 0]):
        lines = slice(one.at, one.end)
        mass, own_best = scores[lines] @ size[lines], scores[lines].max()
        precision = mass / size[lines].sum()
        right = precision * min(sum(len(reading.passages[at].text) for at in range(one.at, one.end)), len(one.value))
        recall = min(mass / expected, 1)
        one.features |= {
            "line_precision": precision,
            "line_recall": recall,
            "line_overlap": 2 * precision * recall / (precision + recall + 1e-9),
            "line_mass": right,
            "best_line": own_best,
            "best_line_behind": best_line - own_best,
            "first_line": scores[one.at],
            "last_line": scores[one.end - 1],
            "line_before": scores[max(one.at - 2, 0) : one.at].max(initial=0),
            "line_after": scores[one.end : one.end + 2].max(initial=0),
        }
    best = max((one.features["line_overlap"] for one in shown), default=0)
    for one in shown:
        one.features["line_overlap_behind"] = best - one.features["line_overlap"]


# The stretches overlap, so each passage is asked about many times.
@once_a_page
def _ends(reading: Reading, at: int) -> bool:
    text = reading.passages[at].text
    return after_label("keywords", text[:40]) is not None or bool(
        pattern("text", "reviews", r"{}[\s\d()（）]*$").match(text)
    )


@once_a_page
def _opens_order_form(reading: Reading, at: int) -> bool:
    text = reading.passages[at].text
    return is_offer_label(text) or is_buy_button(text)


@once_a_page
def _line(reading: Reading, at: int) -> str:
    return plain_text(reading, reading.passages[at])


def _without_offer(reading: Reading, passages: list[Passage]) -> list[Passage]:
    """Without the price, stock and order form that open or close it: they would change it with each sale."""
    priced = set(reading.tables["price"].at.tolist())

    def is_offer(passage: Passage) -> bool:
        return len(passage.text) < 60 and (passage.index in priced or read_statement(passage.text) is not None)

    lines = (at for at, one in enumerate(passages) if len(one.text) < 30)
    form = next((at for at in lines if _opens_order_form(reading, passages[at].index)), None)
    if form and all(len(one.text) < 60 for one in passages[form:]):
        passages = passages[:form]
    kept = list(dropwhile(is_offer, reversed(passages)))
    return list(dropwhile(is_offer, reversed(kept)))


def _without_appendix(passages: list[Passage]) -> list[Passage]:
    """An abstract's prose, without the record for citing that follows it, and the labels of its downloads."""
    kept = list(takewhile(lambda one: not (one.flags & PREFORMATTED and RECORD.search(one.text)), passages))
    while kept and len(kept[-1].text) < 30 and kept[-1].text.endswith((":", "：")):
        kept.pop()
    return kept


def _candidate(reading: Reading, cue: str, start: int, end: int, group: int, kind: str) -> Candidate | None:
    passages, features, outline = reading.passages[start:end], reading.features, reading.outline
    labelled = after_label(cue, passages[0].text[:60]) is not None
    if cue == "description":
        of_others = find_cards(reading).holds
        passages = _without_offer(reading, [one for one in passages if not of_others[one.index]])
    else:
        passages = _without_appendix(passages)
    # A collapsed description is hidden as a whole; what is hidden inside a shown one is not part of it.
    seen = [one for one in passages if not one.flags & UNSEEN]
    if len(seen) < len(passages) and 4 * sum(len(one.text) for one in seen) > sum(len(one.text) for one in passages):
        shown = {one.text for one in seen}
        passages = [one for one in passages if not one.flags & UNSEEN or (len(one.text) > 60 and one.text not in shown)]
    passages = [one for one in passages if not one.flags & UNREACHABLE] or passages
    is_text = (features["button_share"][start:end] < 0.9).tolist()
    passages = [one for one in passages if is_text[one.index - start]]
    stop = next((at for at, one in enumerate(passages) if at and _ends(reading, one.index)), len(passages))
    lines = list(dict.fromkeys(_line(reading, one.index) for one in passages[:stop]))
    if lines and (rest := after_label(cue, lines[0])) is not None and not rest[:1].islower():
        lines[0] = rest if len(lines[0]) > 30 or len(lines) == 1 else ""
    if len(lines) > 1 and lines[0] == reading.passages[reading.headline].text:
        lines[0] = ""
    lines = list(filter(None, lines))
    facts = sum(1 for _ in takewhile(FACT.fullmatch, lines))
    above_prose = 2 < facts < len(lines) and lines[facts].endswith(tuple(".。!！"))
    text = "\n".join(lines[facts:] if above_prose else lines)
    if len(text) < 10:
        return None
    size = features["size"][start:end]
    total, after = size.sum(), min(end, len(features) - 1)
    labels_before = [after_label(cue, one.text) == "" for one in reading.passages[max(start - 2, 0) : start]]
    row = {
        "is_" + kind: 1,
        "opens_with_label": labelled,
        "follows_label": any(labels_before),
        "directly_follows_label": any(labels_before[-1:]),
        "named": any_named(cue, outline.names[group]),
        "named_above": any_named(cue, outline.names[outline.parent[group]]),
        "passages": end - start,
        "longest": size.max(),
        "headings": (features["heading"][start + 1 : end] < 7).sum(),
        "top_heading": features["heading"][start + 1 : end].min(initial=7),
        "holds_headline": start <= reading.headline < end,
        "share_of_parent": total
        / (
            reading.features["size"][outline.first[outline.parent[group]] : outline.last[outline.parent[group]]].sum()
            + 1
        ),
        "next_heading": features["heading"][after],
        "next_body": reading.body_scores[after],
        "next_size": features["size"][after],
        "previous_size": features["size"][max(start - 1, 0)],
        "next_ends": end < len(features) and _ends(reading, end),
        "mean_body": reading.body_scores[start:end] @ size / total,
        "least_body": reading.body_scores[start:end].min(),
        **{"mean_" + name: features[name][start:end] @ size / total for name in AVERAGED},
    }
    before = reading.passages[start - 1].text[:40] if start else ""
    context = {"<" + word for word in words(before)} | set(words(reading.passages[start].text[:30]))
    return Candidate(text, text, start, "page", row, outline.names[group], context, end=end)


def _rows(cue: str, declared_as: list[str], reading: Reading) -> Table:
    names, parents = reading.outline.names, reading.outline.parent.tolist()
    running: list[float] = [0, *np.cumsum((reading.body_scores + 0.1) * reading.features["size"]).tolist()]

    def promise(stretch: tuple[int, int, int, str]) -> float:
        start, end, group, kind = stretch
        if kind == "likely":
            return np.inf
        cued = kind in ("labelled", "section") or any_named(cue, names[group]) or any_named(cue, names[parents[group]])
        return cued * 4 + math.log(running[end] - running[start] + 1) / 2 - math.log(abs(start - reading.headline) + 10)

    found: dict[str, Candidate] = {}
    for stretch in sorted(_stretches(reading, cue), key=promise, reverse=True)[:MOST]:
        if one := _candidate(reading, cue, *stretch):
            twin = found.setdefault(one.value, one)
            for name in ("is_" + stretch[3], "named", "opens_with_label", "follows_label"):
                twin.features[name] = max(twin.features.get(name, 0), one.features[name])
    candidates = list(found.values())
    if pointed := reading.labelled_lines.get(cue):
        text = "\n".join(_line(reading, at) for at in pointed)
        candidates.append(Candidate(text, text, pointed[0], "labels", end=pointed[-1] + 1))
    if cue == "description":
        _expected_overlap(reading, candidates)
    # A declared text cannot raise or strike its words, and the one on the page can.
    is_declared = any(map(reading.declared.first, declared_as))
    marked = {squash(text): text for text in found if is_declared and MARKED.search(text)}
    for name in declared_as:
        for claim in reading.declared.claims(name)[:3]:
            text = after_label(cue, claim.value) or claim.value
            text = marked.get(squash(text), text) if marked else text
            candidates.append(
                Candidate(
                    text,
                    text,
                    -1,
                    "summary" if name == "description" else "entity",
                    {"trails_off": text.endswith(("...", "…"))},
                )
            )
    lines = {line: set(tokens(line)) for line in {line for one in candidates for line in one.value.split("\n")}}
    wording = [set[str]().union(*map(lines.__getitem__, one.value.split("\n"))) for one in candidates]
    title = set(tokens(reading.passages[reading.headline].text))
    worded = list(zip(candidates, wording, strict=True))
    on_page, declared = ([pair for pair in worded if (pair[0].at >= 0) is shown] for shown in (True, False))
    starts, ends = np.array([one.at for one in candidates]), np.array([one.end for one in candidates])
    is_named = np.array([bool(one.features.get("named")) for one in candidates], bool)
    holds = (starts[:, None] <= starts) & (ends <= ends[:, None])  # whether a row's candidate holds a column's
    counts = {
        "inner": (holds & (starts >= 0)).sum(axis=1),
        "inner_named": (holds & is_named).sum(axis=1),
        "named_before": ((ends <= starts[:, None]) & is_named).sum(axis=1),
    }
    for number, (one, own) in enumerate(worded):
        others = on_page if one.at < 0 else declared
        one.features |= {
            "length": len(one.value.encode()),
            "like_entity": max(
                (likeness(own, theirs) for other, theirs in others if other.source != "summary"), default=np.nan
            ),
            "like_summary": max(
                (likeness(own, theirs) for other, theirs in others if other.source != "entity"), default=np.nan
            ),
            "holds_declared": max(
                (len(own & theirs) / (len(theirs) or 1) for _, theirs in others if one.at >= 0), default=np.nan
            ),
            "holds_title": len(own & title) / (len(title) or 1),
            **{name: column[number] for name, column in counts.items()},
        }
    return tabulate(reading, candidates)


def _review(alike: float, _: Reading, ranked: Ranked) -> Ranked:
    """Stretches that differ by a line or two share their probability, so the one that most others are like wins."""
    tokens_of = cache(tokens)  # the rivals share most of their lines
    bags = [Counter(chain.from_iterable(map(tokens_of, one.value.split("\n")))) for one, _ in ranked[:RIVALS]]
    sizes, near = [bag.total() for bag in bags], np.eye(len(bags), dtype=bool)
    for a, b in combinations(range(len(bags)), 2):
        enough = alike * (sizes[a] + sizes[b]) / 2
        near[a, b] = near[b, a] = min(sizes[a], sizes[b]) >= enough and (bags[a] & bags[b]).total() >= enough
    scores = np.array([score for _, score in ranked[:RIVALS]])
    best = int((near @ scores + scores / 2).argmax())
    others = [pair for pair, is_near in zip(ranked, near[best], strict=False) if not is_near]
    return [(ranked[best][0], min(float(near[best] @ scores), 1)), *others]


def _task(name: str, declared_as: str, alike: float) -> Task:
    rows = partial(_rows, name, [declared_as, "description"])
    return Task(name, rows, name, least=0.25, review=partial(_review, alike), is_text=True)


DESCRIPTION = _task("description", "product_description", 0.8)
ABSTRACT = _task("abstract", "abstract", 0.9)
