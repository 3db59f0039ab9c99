"""What a followed link turned out to give, which decides whether the links like it are followed."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from vbspider.fetch.addresses import added_parameters, added_path, address_key, return_addresses
from vbspider.schema.items import title_of
from vbspider.schema.links import LIKELY, Link
from vbspider.spiders.cookies import REFUSALS, TEMPORARY
from vbspider.spiders.discovery.duplicates import Fingerprint, is_variant
from vbspider.spiders.discovery.link_trials import PLAIN_WASTE, SLIGHT_WASTE, SOME_WASTE, Meta
from vbspider.spiders.discovery.patterns import Outcome, is_view, outline_at, outline_of, pattern_of

if TYPE_CHECKING:
    from scrapy import Request

    from vbspider.schema.items import Item
    from vbspider.spiders.frontier import Frontier
    from vbspider.spiders.originals import Originals
    from vbspider.spiders.visits import Visit


class LinkOutcomes:
    def __init__(self, frontier: Frontier) -> None:
        self._frontier, self._patterns, self._fingerprints = frontier, frontier.patterns, frontier.fingerprints
        self._titles: dict[str, str] = {}  # of the indexes that are no views, by key

    def note(self, url: str, meta: Meta, outcome: Outcome, waste: int = 0, *, is_barren: bool = False) -> None:
        self._count(url, meta, outcome)
        linked = _linked_pattern(url, meta)
        yields = self._patterns.enter(linked)
        yields.has_things |= outcome == "thing"
        if "vb_base" in meta:
            yields.waste, yields.latest_waste = yields.waste + waste if waste else 0, waste
        if is_barren or not waste:
            for pattern in {linked, outline_of(linked) if "?" in linked else linked}:
                self._patterns.enter(pattern).barren = self._patterns.get(pattern).barren + 1 if is_barren else 0

    def is_repeat(self, visit: Visit, meta: Meta, originals: Originals) -> bool:
        """Note what the page gave, and say whether that is nothing but what another shows."""
        frontier, url, rejection = self._frontier, visit.url, visit.analysis.rejection
        if (visit.is_index or rejection) and _was_sent_away(meta):
            self.note(url, meta, "dead_end", PLAIN_WASTE)
            return False
        if rejection:
            # Below an item, a login is a form to reply or to buy. Elsewhere it may be a section for members.
            is_form = rejection == "login_wall" and (self._base_item(meta) or return_addresses(url))
            self.note(url, meta, "dead_end", PLAIN_WASTE if is_form else SLIGHT_WASTE)
            return False
        waste = self._waste_of_index(visit, meta) if visit.is_index else 0
        if waste == PLAIN_WASTE:
            self.note(url, meta, "repeat", waste, is_barren=True)
            frontier.failed(url, for_good=True)
            return True
        if _is_item(visit) and frontier.limits.allows(url):
            fingerprint, original = originals.settle(visit)
            if original:
                is_choice = self._note_copy(meta, fingerprint, original)
                if frontier.state:
                    page_type = fingerprint.page_type if is_choice and visit.wanted else None
                    frontier.state.enter(url, "alias", target=original.url, page_type=page_type)
                return True
        self.note(url, meta, self._outcome_of(visit), waste, is_barren=bool(waste))
        return False

    def note_again(self, visit: Visit, meta: Meta) -> None:
        """The site's profile has changed the page's reading."""
        self._count(visit.url, meta, self._outcome_of(visit))

    def note_known(self, url: str, meta: Meta) -> None:
        """The link led to this page, which was known."""
        known = self._fingerprints.at(key := address_key(url))
        is_base = key == meta.get("vb_base") or (known and known is self._base_item(meta))
        if _was_sent_away(meta) and not known:
            self.note(url, meta, "dead_end", PLAIN_WASTE)
        else:
            self.note(url, meta, "repeat", PLAIN_WASTE if is_base else SOME_WASTE if known else SLIGHT_WASTE)

    def note_redirect_to_known(self, request: Request) -> None:
        self._frontier.redirected(request, to_item=self._fingerprints.at(address_key(request.url)) is not None)
        self.note_known(request.url, request.meta)

    def note_failure(self, request: Request, status: int | None) -> None:
        is_refusal = status in (400, 405, *REFUSALS) or _was_sent_away(request.meta)
        self.note(request.url, request.meta, "dead_end", SOME_WASTE if is_refusal else SLIGHT_WASTE)

    def continues_listing(self, url: str, item: Item, meta: Meta) -> bool:
        """Whether it is a later page or a filtered view of a listing. With one entry, those pass for items."""
        base = meta.get("vb_base", "")
        is_filtered = is_view(meta.get("vb_pattern", "")) and bool(added_parameters(address_key(url), base))
        has_its_title = item.page_type == "product" and self._titles.get(base) == title_of(item) != ""
        return bool(meta.get("vb_in_listing")) or (is_filtered and has_its_title)

    def leads_on(self, visit: Visit, meta: Meta) -> bool:
        """Whether an index has a new link that may lead to an item."""
        source = address_key(visit.url)
        own = {pattern_of(source), meta.get("vb_pattern")}
        return any(self._is_promising(link, source, own) for link in self._frontier.unknown(visit.analysis.links))

    def _count(self, url: str, meta: Meta, outcome: Outcome) -> None:
        """A page of its own counts for its address's pattern, and any other for that of the link. Each counts once."""
        if "vb_counted" in meta:
            self._patterns.uncount(*meta["vb_counted"])
        is_own = outcome in ("thing", "index", "other")
        pattern = pattern_of(address_key(url)) if is_own else _linked_pattern(url, meta)
        counted, meta["vb_counted"] = self._patterns.enter(pattern), (pattern, outcome)
        counted.count(Counter([outcome]), [url if is_own else meta.get("redirect_urls", [url])[0]])
        counted.has_things |= outcome == "thing"

    def _outcome_of(self, visit: Visit) -> Outcome:
        if visit.analysis.rejection:
            return "dead_end"
        if visit.is_thing and self._frontier.limits.allows(visit.url):
            return "thing"
        return "other" if _is_item(visit) else "index"

    def _is_promising(self, link: Link, source: str, barren: set[str | None]) -> bool:
        key, trials = address_key(link.url), self._frontier.trials
        if link.in_pager or link.role == "nofollow" or key in self._frontier.requested:
            return False
        if base := trials.base_of(link.url, source):
            return link.score >= LIKELY and not self._fingerprints.at(base) and not added_parameters(key, source)
        if (pattern := pattern_of(key)) in barren:
            return trials.has_things(pattern)
        is_untried = not (self._patterns.get(pattern).counts or "?" in key or added_path(key, source))
        return link.score >= LIKELY or trials.has_things(pattern) or is_untried

    def _waste_of_index(self, visit: Visit, meta: Meta) -> int:
        """It is plain for a known index in another order, or filtered."""
        key, title, base = address_key(visit.url), title_of(visit.analysis.item), meta.get("vb_base")
        pattern = meta.get("vb_pattern", "")
        if not is_view(pattern):
            self._titles[key] = title
        if "vb_namesake" in meta or self.leads_on(visit, meta):
            return 0
        if base and "?" in key and self._titles.get(base) == title:
            return PLAIN_WASTE if is_view(pattern) or pattern_of(base) == pattern else SOME_WASTE
        is_aside = ("/**/" in pattern or self._base_item(meta)) and not is_view(pattern)
        return SOME_WASTE if is_aside and visit.analysis.detected != "listing" else SLIGHT_WASTE

    def _note_copy(self, meta: Meta, copy: Fingerprint, original: Fingerprint) -> bool:
        """Gives whether it is a colour or size that the shop offers, and so worth watching."""
        added = added_parameters(copy.key, original.key)
        is_choice = is_variant(copy, original) and (not added or not added.isdisjoint(meta.get("vb_choices", ())))
        if added and copy.canonical == original.key and not is_choice:
            outline = self._patterns.enter(outline_at(copy.url))
            outline.idle |= {name: outline.idle.get(name, 0) + 1 for name in added}
            outline.has_offers |= copy.page_type == "product"
        if "vb_namesake" in meta:  # only a site that names canonical addresses keeps its slugs unique
            waste = PLAIN_WASTE if copy.canonical and not copy.is_canonical else 0
        else:
            is_base = original is self._base_item(meta)
            waste = SLIGHT_WASTE if is_choice and added else PLAIN_WASTE if is_base else SOME_WASTE
        self.note(copy.url, meta, "repeat", waste)
        return is_choice

    def _base_item(self, meta: Meta) -> Fingerprint | None:
        return self._fingerprints.at(meta.get("vb_base", ""))


def _is_item(visit: Visit) -> bool:
    return not visit.is_index or (visit.wanted and visit.analysis.detected == "other")


def _linked_pattern(url: str, meta: Meta) -> str:
    return meta.get("vb_pattern") or pattern_of(address_key(meta.get("redirect_urls", [url])[0]))


def _was_sent_away(meta: Meta) -> bool:
    """Whether the link was answered as actions are, with a temporary redirect. A gate's leads back to the link."""
    hops = meta.get("redirect_urls", ())
    return bool(hops) and meta["redirect_reasons"][0] in TEMPORARY and not meta.get("vb_came_back")
