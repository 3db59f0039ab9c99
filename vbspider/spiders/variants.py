"""What a crawl learns of the links that lead to variants of known pages, so as to spare their requests."""

from __future__ import annotations

import re
from array import array
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urljoin, urlsplit

from vbspider.fetch.addresses import (
    ADDRESS_PAIR,
    added_parameters,
    added_path,
    address_key,
    parameters,
    return_addresses,
    site_name,
    slug_of,
    split_key,
    untracked,
)
from vbspider.schema.items import title_of
from vbspider.schema.links import LIKELY, Link
from vbspider.spiders.cookies import names_an_action
from vbspider.spiders.discovery.duplicates import Fingerprint, FingerprintIndex, is_variant
from vbspider.spiders.discovery.link_trials import Family, LinkTrials, Outcome, base_of, family_of
from vbspider.spiders.page_numbers import PAGE_WORD, page_numbers

if TYPE_CHECKING:
    from vbspider.schema.items import Item
    from vbspider.spiders.discovery.traps import Traps
    from vbspider.spiders.visits import Visit

PROOFS = 3  # duplicates that it takes to learn that a parameter changes nothing
Meta = Mapping[str, Any]


class Variants:
    """A held link's meta has `vb_family`, and in `vb_base` the key of the page that it may repeat."""

    def __init__(self, fingerprints: FingerprintIndex, traps: Traps, requested: Container[str]) -> None:
        self._fingerprints, self._traps, self._requested = fingerprints, traps, requested
        self.trials = LinkTrials()
        self._slugs: dict[str, str] = {}  # the shortest address that ends in each
        self._returning: set[str] = set()
        self._logins: set[str] = set()
        self._idle: dict[str, Counter[str]] = {}  # the proofs against each parameter, by kind of address
        self._product_kinds: set[str] = set()
        self._listings: dict[str, tuple[str | None, array[int]]] = {}  # an index's title, and its pages' links

    def meta_of(self, link: Link, source: str, choices: Container[str], *, from_item: bool) -> dict[str, Any]:
        """`source` is the key of the link's page, and `choices` what `choices_among` gives for that page."""
        key = address_key(link.url)
        family, base = family_of(link, source, self._requested, self._fingerprints, from_item=from_item) or (
            None,
            source,
        )
        if not family and link.score >= LIKELY and (namesake := self._note_slug(link.url, key)):
            family, base = Family(site_name(link.url), "slug", str(key.count("/"))), address_key(namesake)
        if family and not from_item and self._goes_first(link, family, source):
            family = None
        meta: dict[str, Any] = {}
        if family and not (family.kind in ("shape", "own") and self._traps.has_items(link.url)):
            meta = {"vb_family": family, "vb_base": base}
        if link.in_pager and not from_item and is_page_of(link.url, source):
            meta["vb_in_listing"] = True
        offered = added_parameters(key, source) if from_item else set()
        chosen = offered | {name for name, rest in _rests(key) if rest in choices}
        if chosen and link.role != "nofollow" and not names_an_action(link.url, source):
            meta["vb_choices"] = sorted(chosen)
        return meta

    def _goes_first(self, link: Link, family: Family, source: str) -> bool:
        """A listing's entries need no trial, unless they may repeat a page. Nor does its next page."""
        if link.role == "nofollow" or names_an_action(link.url, source):
            return link.listed == "next"
        return link.listed == "next" or (link.listed == "entry" and family.kind in ("shape", "path"))

    def continues_listing(self, url: str, item: Item, meta: Meta) -> bool:
        """Whether it is a later page or a filtered view of a listing. With one entry, those pass for items."""
        if meta.get("vb_in_listing"):
            return True
        family, base = meta.get("vb_family"), meta.get("vb_base", "")
        if item.page_type != "product" or not family or family.kind != "query" or base not in self._listings:
            return False
        return bool(added_parameters(address_key(url), base)) and self._listings[base][0] == title_of(item) != ""

    def namesake(self, url: str) -> str | None:
        """The shortest linked address that ends as this one does."""
        return self._slugs.get(f"{site_name(url)} {slug_of(address_key(url))}")

    def is_known(self, link: Link, source: str) -> bool:
        """Whether the link is sure to lead to a page that the crawl has under another address."""
        if link.role == "first_page":
            firsts = (address_key(first) for number in page_numbers(link.url)[:1] for first in number.firsts)
            key = address_key(link.url)
            return any(
                self._fingerprints.at(one) and (added_parameters(key, one) or added_path(key, one)) for one in firsts
            )
        return self.is_login(link.url) or self._repeats_but_for_return(link, source)

    def note_login(self, url: str) -> None:
        if key := _without_return(url):
            self._logins.add(key)

    def is_login(self, url: str) -> bool:
        """Whether it is a known sign-in page, with whatever address to come back to."""
        return bool(self._logins) and _without_return(url) in self._logins

    def _repeats_but_for_return(self, link: Link, source: str) -> bool:
        """Whether the link was met before with another address to come back to, as in /login?next=/story."""
        if "?" not in link.url or link.in_pager:
            return False
        names = {name for name, value in ADDRESS_PAIR.findall(link.url) if self._is_return(value, source)}
        if not names:
            return False
        key = address_key(untracked(link.url, names))
        met = key in self._returning
        self._returning.add(key)
        return met

    def idle_parameters(self, url: str, meta: Meta) -> set[str]:
        kind = kind_of(url) if self._idle and "?" in url else ""
        proven = {name for name, count in self._idle.get(kind, {}).items() if count >= PROOFS}
        return proven.difference(meta.get("vb_choices", ())) if kind in self._product_kinds else proven

    def is_given_up(self, url: str, meta: Meta) -> bool:
        if not (family := meta.get("vb_family")) or not self.trials.is_given_up(family):
            return False
        if family.kind in ("slug", "path"):
            return self._fingerprints.at(meta["vb_base"]) is not None
        return family.kind == "query" or not self._traps.has_items(url)

    def note(self, meta: Meta, outcome: Outcome) -> None:
        if family := meta.get("vb_family"):
            # Nothing but their looks ties such links, so it takes more of them to be sure.
            doubted = family.kind == "shape" and outcome == Outcome.REPEAT
            self.trials.note(family, Outcome.DEAD_END if doubted else outcome)

    def note_copy(self, meta: Meta, copy: Fingerprint, original: Fingerprint) -> bool:
        """Gives whether it is a colour or size that the shop offers, and so worth watching."""
        added, family = added_parameters(copy.key, original.key), meta.get("vb_family")
        is_choice = is_variant(copy, original) and (not added or not added.isdisjoint(meta.get("vb_choices", ())))
        if added and copy.canonical == original.key and not is_choice:
            self._idle.setdefault(kind_of(copy.url), Counter()).update(added)
            if copy.page_type == "product":
                self._product_kinds.add(kind_of(copy.url))
        if family and family.kind == "slug":  # only a site that names canonical addresses keeps its slugs unique
            self.note(meta, Outcome.REPEAT if copy.canonical and not copy.is_canonical else Outcome.PAGE)
        elif is_choice and added:
            self.note(meta, Outcome.MISS)
        else:
            self.note_known(meta, original.key)
        return is_choice

    def note_known(self, meta: Meta, key: str) -> None:
        """The link led to a page that was known under this key."""
        fingerprint = self._fingerprints.at(key)
        is_base = key == meta.get("vb_base") or (
            fingerprint and fingerprint is self._fingerprints.at(meta.get("vb_base", ""))
        )
        self.note(meta, Outcome.REPEAT if is_base else Outcome.DEAD_END if fingerprint else Outcome.MISS)

    def note_index(self, meta: Meta, visit: Visit, new: Iterable[Link]) -> bool:
        """Gives whether the page is a known one in another order, or filtered. `new`: its links that were not known."""
        title, family = title_of(visit.analysis.item), meta.get("vb_family")
        key, links = address_key(visit.url), visit.analysis.links
        if not family or family.kind != "query":
            firsts = (address_key(first) for number in page_numbers(visit.url)[:1] for first in number.firsts)
            first = next((one for one in firsts if one in self._listings), key)
            for name in {key, first}:
                self._listings.setdefault(name, (title, array("q")))[1].extend(hash(link.url) for link in links)
        if not family:
            return False
        if family.kind == "slug" or any(self._leads_on(link, key) for link in new):
            self.note(meta, Outcome.PAGE)
            return False
        base_title, base_links = self._listings.get(meta["vb_base"], (None, array("q")))
        if "?" in key and title == base_title:
            is_view = {hash(link.url) for link in links if self._is_entry(link, key)} <= set(base_links)
            self.note(meta, Outcome.REPEAT if is_view else Outcome.DEAD_END)
            return is_view
        if family.kind == "query":
            self.note(meta, Outcome.MISS)
        else:
            is_page = family.kind == "shape" or visit.analysis.detected == "listing"
            self.note(meta, Outcome.PAGE if is_page else Outcome.DEAD_END)
        return False

    def note_wall(self, meta: Meta, rejection: str) -> None:
        """Below an item, a login is a form to reply or to buy. Elsewhere it may be a section for members."""
        is_action = rejection == "login_wall" and self._fingerprints.at(meta.get("vb_base", ""))
        self.note(meta, Outcome.REPEAT if is_action else Outcome.MISS)

    def _is_entry(self, link: Link, source: str) -> bool:
        if self._fingerprints.at(address_key(link.url)):
            return True
        return link.score >= LIKELY and not link.role and not base_of(link.url, source, self._requested)

    def _leads_on(self, link: Link, source: str) -> bool:
        key = address_key(link.url)
        if link.in_pager or link.role == "nofollow" or key in self._requested or added_path(key, source):
            return False
        if base := base_of(link.url, source, self._requested):
            return link.score >= LIKELY and not self._fingerprints.at(base) and not added_parameters(key, source)
        return link.score >= LIKELY or "?" not in key

    def _is_return(self, value: str, source: str) -> bool:
        try:
            key = address_key(urljoin(source, unquote(unquote(value))))
        except ValueError:
            return False
        return key in self._requested or split_key(key)[0] == split_key(address_key(source))[0]

    def _note_slug(self, url: str, key: str) -> str | None:
        """Gives an earlier address that ends in the same slug."""
        if not (slug := slug_of(key)):
            return None
        earlier = self._slugs.setdefault(name := f"{site_name(url)} {slug}", url)
        self._slugs[name] = min(earlier, url, key=lambda one: (len(one), one))
        return earlier if address_key(earlier) != key else None


def choices_among(links: Iterable[Link]) -> set[str]:
    """The addresses that several of a page's links share but for the value of one parameter."""
    counts = Counter(rest for link in links if "?" in link.url for _, rest in _rests(address_key(link.url)))
    return {rest for rest, count in counts.items() if count > 1}


def _without_return(url: str) -> str | None:
    """The key without the address to come back to. None if there is none."""
    names = return_addresses(url)
    return address_key(untracked(url, names)) if names else None


def is_page_of(url: str, listing: str) -> bool:
    """Whether the address differs from that key only in a number that it calls a page."""
    numbers = (one for one in page_numbers(url) if PAGE_WORD.search(one.pattern.partition("#")[0]))
    ours = {address_key(first) for one in page_numbers(f"http://{listing}") for first in one.firsts[:-2]} | {listing}
    return any(address_key(first) in ours for number in numbers for first in number.firsts[:-2] or number.firsts[:1])


def _rests(key: str) -> list[tuple[str, str]]:
    """Each parameter's name, and the key without its value."""
    pairs = ((pair.partition("=")[0], pair) for pair in split_key(key)[1])
    return [(name, re.sub(f"(?<=[?&]){re.escape(pair)}(?=&|$)", "", key) + name) for name, pair in pairs]


def kind_of(url: str) -> str:
    """Addresses of one script, or of one folder and depth, with the same parameters. Elsewhere those may matter."""
    folders = urlsplit(url).path.strip("/").split("/")
    place = folders[0] if len(folders) > 1 or "." in folders[0] or not folders[0] else "*"
    return f"{site_name(url)} {place} {len(folders)} {sorted(parameters(url))}"
