"""Whether what a run made of a site has collapsed against the site's own past."""

from __future__ import annotations

from collections.abc import Mapping

from scrapy import signals
from scrapy.crawler import Crawler

from vbspider.incremental.component import StatefulComponent
from vbspider.scrapy_ext.summary import Summary
from vbspider.scrapy_ext.tally import EXPECTED, SiteTally

PAST = "past"  # the topic of the state's notes
SAMPLE = 5  # fewer pages than this show nothing
COLLAPSE = 0.5  # of the usual share
USUAL = 0.6  # a field that a site gives less often than this is not missed
MEMORY = 500  # pages: the past counts for no more

Past = dict[str, dict[str, float]]  # for the yield and each page type: "of" many pages, how many had what


class SiteHealth(StatefulComponent):
    """The summary's `History`."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._join_summary, signals.spider_opened)

    def _join_summary(self) -> None:
        if summary := self.crawler.get_extension(Summary):
            summary.history = self

    def failed_before(self, url: str) -> bool:
        record = self.state.get(url)
        return record is not None and record.status != "item" and record.fruitless_fetches > 1

    def review(self, sites: Mapping[str, SiteTally]) -> list[str]:
        """Only healthy runs add to a site's past."""
        state, settings = self.state, self.crawler.settings
        if not state.failure:
            pasts = {} if settings.getbool("VB_FORGET_PAST") else state.notes(PAST)
            finished = self.crawler.stats.get_value("finish_reason") in ("finished", "vb_nothing_read")
            for site, tally in sites.items():
                past = pasts.get(site, {})
                tally.alerts = find_alerts(tally, past, whole=finished and not settings.get("VB_REDIS_URL"))
                if not tally.alerts:
                    state.note(PAST, site, added_to(past, tally))
        return [state.failure] if state.failure else []


def find_alerts(tally: SiteTally, past: Past, *, whole: bool) -> list[str]:
    """`whole`: this process saw the site's crawl from start to end."""
    signs_of_life = tally.hits + sum(tally.skipped[reason] for reason in ("known", "too_old", "empty_index"))
    if whole and past.get("yield", {}).get("items") and not signs_of_life:
        return ["no item was found, new or known"]
    alerts: list[str] = []
    for kind, now in _figures(tally).items():
        then = past.get(kind, {})
        if min(now["of"], then.get("of", 0)) < SAMPLE or alerts:
            continue
        for name in ("items",) if kind == "yield" else EXPECTED:
            share, usual = now.get(name, 0) / now["of"], then.get(name, 0) / then["of"]
            if share < COLLAPSE * usual and (kind == "yield" or usual >= USUAL):
                what = "the yield" if kind == "yield" else f"the coverage of {name}"
                alerts.append(f"{what} fell from {usual:.0%} to {share:.0%}")
    return alerts


def added_to(past: Past, tally: SiteTally) -> Past:
    merged = dict(past)
    for kind, now in _figures(tally).items():
        then = past.get(kind, {})
        weight = min(1, MEMORY / (then.get("of") or 1))
        merged[kind] = {name: then.get(name, 0) * weight + now.get(name, 0) for name in then | now}
    return merged


def _figures(tally: SiteTally) -> Past:
    figures: Past = {"yield": {"of": tally.hits + tally.misses, "items": tally.hits}}
    return figures | {kind: {name: n[name] for name in ("of", *EXPECTED)} for kind, n in tally.filled.items()}
