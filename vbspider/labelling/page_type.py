"""What kind of page this is, from its shape, its words and what it declares."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from itertools import compress
from urllib.parse import unquote, urlsplit

import numpy as np

from vbspider.blocks.snapshot import HIDDEN
from vbspider.labelling.cards import find_cards, shows_price
from vbspider.labelling.cues import pattern
from vbspider.labelling.fields.author_lists import LONGEST_BYLINE
from vbspider.labelling.fields.title import REPLY
from vbspider.labelling.reading import Reading
from vbspider.labelling.table import Features, Floats, Table
from vbspider.labelling.task import Task, Unit
from vbspider.labelling.text import TIME, likeness, name_words, squash, tokens, words
from vbspider.values.addresses import is_other_page, route_as_path, without_anchor
from vbspider.values.availability import read_statement
from vbspider.values.counts import is_buy_button, names_part
from vbspider.values.names import byline_cue

MOST_PASSAGES = 300  # the words of a longer page's start say as much as all of them
MOST_HEADINGS = 60
NEAR_OFFER = 25  # passages after the headline
NEAR_CONTROLS = 15  # passages after the headline
NO_LINK, TO_ITSELF, TO_ABOVE, TO_ELSEWHERE = range(4)  # above: a page whose address begins this page's
LABEL = re.compile(r"(?m)^[\[【]?([^:：\]】\n]{2,26}+)(?=[:：\]】]|$)")
AVERAGED = ("size", "link_share", "ends_sentence", "trails_off", "digit_share", "paragraph", "in_li", "in_table",
            "in_article", "in_form", "repeats", "width", "depth", "up1_passages", "up1_mean_size", "up2_links",
            "peers")  # fmt: skip
SIGNS = {
    "paper": ("labels_abstract", "labels_keywords", "doi_near", "pdf_near", "declares_doi", "declares_journal"),
    "thread": ("replies", "user_links_within", "signed_near"),
    "product": (
        "labels_description",
        "labels_sku",
        "labels_brand",
        "buy_buttons",
        "prices_near",
        "declares_price",
        "stock_near",
    ),
}
BARS = (0, 0.5, 1, 4, 20)  # that a share or a count may pass
MEANS = ["mean_" + name for name in AVERAGED]


def _records(reading: Reading, mass: Floats) -> dict[str, float]:
    """The repeated boxes that hold the most text: posts, teasers or products, by what each carries."""
    outline, features, passages = reading.outline, reading.features, reading.passages
    size = features["size"]
    short = np.flatnonzero((size < 90) & (features["digit_share"] > 0))[:MOST_PASSAGES].tolist()
    timed, priced = features["time_share"] > 0, np.zeros(len(size), bool)
    timed[[at for at in short if TIME.search(passages[at].text)]] = True
    priced[[at for at in short if shows_price(reading, at)]] = True
    carried = {
        "timed": timed,
        "priced": priced,
        "teased": (features["link_share"] > 0.8) & (size > 25),
        "pictured": features["picture_before"] > 0,
        "headed": features["heading"] < 7,
        "labelled": (features["repeats"] > 1) & (size < 30),
    }
    totals = np.array([outline.totals(values) > 0 for values in carried.values()])
    group_mass, group_size = outline.totals(mass), outline.totals(size)
    several = outline.last - outline.first > 1
    slots = reading.slots
    members = np.bincount(slots, several)
    first, last = reading.body_bounds()
    row = {
        "prices_near": priced[max(reading.headline - 3, 0) : reading.headline + 20].sum(),
        "prices": priced.sum(),
        "stamps": timed[reading.headline :].sum(),
        "stamps_by_text": timed[max(first - 3, 0) : first + 1].sum() + timed[last : last + 5].sum(),
        "stamps_near": timed[max(reading.headline - 3, 0) : reading.headline + 6].sum(),
    }
    repetition = np.log(np.clip(members, 1, 12))
    for kind, weights in (
        ("main", group_mass),
        ("dated", (group_mass + group_size / 20) * totals[0]),
        ("any", group_size),
    ):
        held = np.bincount(slots, weights * several)
        own = several & (slots == (held * repetition).argmax())
        if own.sum() > 1:
            sizes = np.sort(group_size[own])
            row |= {
                f"{kind}_records": own.sum(),
                f"{kind}_records_mass": group_mass[own].sum() / mass.sum(),
                f"{kind}_records_text": sizes.sum() / size.sum(),
                f"{kind}_records_size": (sizes[len(sizes) // 2] + sizes[~(len(sizes) // 2)]) / 2,
                f"{kind}_records_spread": sizes.std() / sizes.mean(),
                f"{kind}_records_open": (own & (outline.first <= first) & (first < outline.last)).any(),
                f"{kind}_records_after": outline.first[own][0] - reading.headline,
                **{
                    f"{kind}_records_{name}": share
                    for name, share in zip(carried, totals[:, own].mean(axis=1), strict=True)
                },
            }
    return row


def _labels(reading: Reading) -> dict[str, float]:
    """The labels that papers and products carry near their title."""
    texts = [one.text[:60] for one in reading.passages[max(reading.headline - 10, 0) : reading.headline + 90]]
    near = "\n".join(texts)
    openings = "\n".join(dict.fromkeys(LABEL.findall(near)))
    return {
        **{
            "labels_" + cue: bool(pattern("text", cue, r"(?m)^{}\s*$").search(openings))
            for cue in ("abstract", "keywords", "description", "sku", "brand")
        },
        "doi_near": bool(re.search(r"10\.\d{4,}/", near)),
        "pdf_near": "PDF" in near,
        "buy_buttons": sum(is_buy_button(text) for text in texts if len(text) < 30),
    }


def _offer(reading: Reading, prices: float) -> dict[str, float]:
    """A product has a picture, a price and a stock of its own. On a listing, each belongs to a card."""
    headline, features = reading.headline, reading.features
    near = range(max(headline - 3, 0), min(headline + NEAR_OFFER, len(reading.passages)))
    pictures = [
        one for one in reading.tree.pictures if near.start <= one.position < near.stop and not one.flags & HIDDEN
    ]
    lone = [
        one for one in pictures if not one.href or not is_other_page(reading.address(one.href) or "", reading.url, None)
    ]
    row: dict[str, float] = {"lone_picture": max((max(one.box[2] - one.box[0], one.width) for one in lone), default=0)}
    lines = (reading.passages[at].text for at in near if features["size"][at] < 60 and not features["link_share"][at])
    row["stock_near"] = any(map(read_statement, lines))  # a product that is sold out may show no price
    if not prices:  # which spares articles the search for cards
        return row
    cards = find_cards(reading)
    priced = [card for card in cards.cards if card.priced]
    below = [card for card in priced if card.first > headline]
    own = {at: reading.passages[at].text for at in near if not cards.holds[at] and features["size"][at] < 90}
    lead = slice(headline + 1, below[0].first if below else len(features))
    return row | {
        "priced_cards": len(priced),
        "own_prices_near": sum(shows_price(reading, at) for at in own),
        "own_stock_near": sum(read_statement(text) is not None for text in own.values()),
        "own_buttons_near": sum(map(is_buy_button, own.values())),
        "passages_before_cards": lead.stop - lead.start,
        "prose_before_cards": features["prose"][lead].sum(),
        "cards_are_captioned": bool(below) and _is_strip_caption(reading, below[0].first - 1),
    }


def _is_strip_caption(reading: Reading, at: int) -> bool:
    return at > reading.headline and (
        reading.features["heading"][at] < 7 or names_part("strip", reading.passages[at].text)
    )


def _link_kind(reading: Reading, at: int) -> int:
    """Where the link that fills most of a passage leads."""
    passage, own = reading.passages[at], unquote(route_as_path(reading.url)).partition("//")[2].rstrip("/")
    span = next((one for one in passage.spans if one.href and 2 * (one.end - one.start) > len(passage.text)), None)
    if not span or not (url := reading.address(span.href)):
        return NO_LINK
    target = unquote(route_as_path(without_anchor(url, reading.url))).partition("//")[2].rstrip("/")
    canonical = unquote(reading.declared.first("canonical") or "").rstrip("/")
    path, _, query = target.partition("?")
    is_anchor = path == own and "/" in path and squash(query.partition("=")[2]) == squash(passage.text)  # ?id=heading
    if target == own or is_anchor or (canonical and canonical.endswith(target) and "/" in target):
        return TO_ITSELF
    return TO_ABOVE if own.startswith(target) else TO_ELSEWHERE


def _headings(reading: Reading, mass: Floats) -> dict[str, float]:
    """An index may show a whole post, but under a headline that leads to that post's own page."""
    features, headline = reading.features, reading.headline
    stands_out = (features["heading"] < 4) | (features["font_ratio"] > 1.2)
    headings = np.array(sorted({*np.flatnonzero(stands_out)[:MOST_HEADINGS].tolist(), headline}))
    kinds = np.array([_link_kind(reading, at) if features["link_share"][at] > 0.5 else NO_LINK for at in headings])
    under = np.add.reduceat(mass, headings)
    opens = max(int(np.searchsorted(headings, reading.body_bounds()[0], "right")) - 1, 0)
    return {
        "headline_link": kinds[np.searchsorted(headings, headline)],
        "opening_heading_link": kinds[opens],
        "opening_heading_after": headings[opens] - headline,
        "mass_under_links": under[kinds == TO_ELSEWHERE].sum() / mass.sum(),
        "teasers": ((kinds == TO_ELSEWHERE) & (under > 30)).sum(),
        "headings_to_itself": (kinds == TO_ITSELF).sum(),
        "headings_to_above": (kinds == TO_ABOVE)[headings >= headline].sum(),
        "headline_in_tab": likeness(
            set(tokens(reading.passages[headline].text[:300])), set(tokens(reading.tree.head.get("title", "")[:300]))
        ),
    }


def _controls(reading: Reading) -> dict[str, float]:
    """A form that follows the headline is what the page is for. One that follows the text is for comments."""
    headline, (first, _) = reading.headline, reading.body_bounds()
    below = [one for one in reading.tree.controls if one.position > headline]
    near = Counter(one.kind for one in below if one.position <= headline + NEAR_CONTROLS)
    text_before = np.append(0, np.cumsum(reading.features["prose"][headline:]))
    return {
        "controls_near": near.total(),
        **{f"{kind}_controls_near": near[kind] for kind in ("password", "textarea", "select", "number")},
        "controls_before_text": sum(one.position <= first for one in below),
        "prose_before_controls": text_before[below[0].position - headline] if below else np.nan,
    }


def is_signed_text(reading: Reading) -> bool:
    """Whether a byline follows the headline and no link does: a short story, not an empty listing or a lone post."""
    below = slice(reading.headline + 1, None)
    if reading.features["links"][below][reading.in_margins[below] == 0].any():
        return False
    return any(byline_cue(one.text[:LONGEST_BYLINE]) == "author" for one in reading.passages[below][:2])


def _signs(row: dict[str, float]) -> set[str]:
    """The features as words, which are weighed one by one. Trees alone misjudge a page of an unusual size."""
    passed = np.fromiter(row.values(), float)[:, None] > BARS
    return set(compress(_sign_words(tuple(row)), passed.ravel().tolist()))


@lru_cache(maxsize=64)
def _sign_words(names: tuple[str, ...]) -> list[str]:
    return [f"{name}>{bar}" for name in names for bar in BARS]


def _rows(reading: Reading) -> Table:
    features, outline, score, headline = reading.features, reading.outline, reading.body_scores, reading.headline
    said, size = reading.bags["text"], features["size"]
    first, last = reading.body_bounds()
    mass = score * size + 1e-6
    within, around = slice(min(first, headline), last + 1), range(max(headline - 4, 0), min(headline + 25, len(score)))
    path = urlsplit(route_as_path(reading.url)).path.strip("/")
    slug = path.rpartition("/")[2]
    is_heading = features["heading"] < 7
    blocks = np.bincount(outline.around[0], mass)
    short_peers = np.bincount(reading.peers[within], (size[within] < 60) & (features["digit_share"][within] > 0.15))
    opening = outline.around[0][first]
    group_mass = outline.totals(mass)
    weighty = [outline.names[group] for group in np.flatnonzero(group_mass > 10).tolist()]
    users = reading.user_links[headline : headline + MOST_PASSAGES]
    row = {
        "like_opening": weighty.count(outline.names[opening]),
        "opening_share": group_mass[opening] / mass.sum(),
        "signed_near": sum(reading.is_named("author", at) for at in around[:10]),
        "user_links": users.sum(),
        "user_links_within": users[: max(last - headline, 0)].sum(),
        "repeated_labels": ((features["repeats"] > 2) & (size < 30))[within].sum(),
        **_records(reading, mass),
        **_labels(reading),
        **_controls(reading),
        **_headings(reading, mass),
        "mass": mass.sum(),
        "mass_share": mass.sum() / size.sum(),
        "certainty": np.average(score, weights=mass),
        "passages": len(score),
        "main_passages": score.sum(),
        "density": score[within].mean(),
        "longest": (size * (score > 0.5)).max(),
        "largest_block": blocks.max() / mass.sum(),
        "blocks": (blocks > 60).sum(),
        "largest_peers": np.bincount(reading.peers, mass).max() / mass.sum(),
        "repeated_numbers": short_peers.max(),
        "links_within": np.average(features["link_share"][within], weights=size[within]),
        "links_on_page": np.average(features["link_share"], weights=size),
        "headings": is_heading[within].sum(),
        "linked_headings": (is_heading & (features["link_share"] > 0.8))[within].sum(),
        "linked_lines": ((size > 35) & (features["link_share"] > 0.8))[headline:].mean(),
        "pictures": (features["picture_before"][within] > 0).mean(),
        "times": (features["time_share"][within] > 0).sum(),
        "buttons": (features["button_share"][within] > 0.5).sum(),
        "title": reading.per_passage("title")[headline],
        "headline_size": size[headline],
        "headline_level": features["heading"][headline],
        "headline_to_body": first - headline,
        "region_text": reading.region.vp3,
        "path_depth": path.count("/") + bool(path),
        "slug_words": len(words(slug)),
        "has_query": "?" in reading.url,
        "path_digits": sum(map(str.isdigit, path)),
        **dict(zip(MEANS, mass @ np.nan_to_num(features.arranged(AVERAGED)) / mass.sum(), strict=True)),
        **{
            "declares_" + name: bool(reading.declared.claims(name))
            for name in ("price", "doi", "journal", "author", "published")
        },
    }
    subject = reading.passages[headline].text[:80]
    later = [one.text for one in reading.passages[headline + 1 :][:MOST_PASSAGES] if len(one.text) < len(subject) + 40]
    row |= {
        "headline_repeats": sum(subject in text for text in later),
        "replies": sum(map(bool, map(REPLY.match, later))),
    }
    row |= _offer(reading, row["prices"])
    row["labels_abstract_and_keywords"] = row["labels_abstract"] and row["labels_keywords"]
    # Each sign is rare, so a scorer learns more from their sum.
    row |= {f"{kind}_signs": sum(bool(row[name]) for name in names) for kind, names in SIGNS.items()}
    short = np.flatnonzero(size[:MOST_PASSAGES] < 60).tolist()
    near = range(within.start, min(within.stop + 10, within.start + MOST_PASSAGES, len(score)))
    markup = {
        outline.names[group]
        for groups in (outline.own, outline.around[0])
        for group in groups[near.start : near.stop].tolist()
    }
    bags = {
        "address": {*words(reading.url.partition("//")[2]), *("#" + word for word in said[headline])},
        "declared": {*reading.declared.types, *(key for key, _ in reading.tree.head.get("meta", ()))},
        "markup": set[str]().union(*markup, reading.bags["far"][headline], reading.bags["far"][first]),
        "frame": set[str]().union(*(name_words(one.tag, one.names) for one in reading.tree.elements[:2])),
        "signs": _signs(row),
        "near": set[str]().union(*said[around.start : around.stop]),
        "labels": set[str]().union(*[said[index] for index in short if index > headline or index in near]),
    }
    return Table(Features.from_rows([row]), {name: [bag] for name, bag in bags.items()}, np.array([-1]))


PAGE_TYPE = Task("page_type", _rows, unit=Unit.PAGE)
