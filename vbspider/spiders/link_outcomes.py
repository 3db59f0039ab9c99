"""What a followed link turned out to give, which decides whether the links like it are followed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from vbspider.fetch.addresses import address_key
from vbspider.spiders.cookies import REFUSALS, TEMPORARY
from vbspider.spiders.discovery.link_trials import Outcome
from vbspider.spiders.failures import status_of

if TYPE_CHECKING:
    from scrapy import Request

    from vbspider.spiders.frontier import Frontier
    from vbspider.spiders.originals import Originals
    from vbspider.spiders.visits import Visit


def is_repeat(frontier: Frontier, originals: Originals, visit: Visit, meta: dict[str, Any]) -> bool:
    """Whether the page shows nothing but what another does. That counts for or against its link's family."""
    variants, analysis = frontier.variants, visit.analysis
    if (visit.is_index or analysis.rejection) and _was_sent_away(meta):
        variants.note(meta, Outcome.REPEAT)
        return False
    if analysis.rejection:
        variants.note_wall(meta, analysis.rejection)
        return False
    if visit.is_index:
        if variants.note_index(meta, visit, frontier.unknown(analysis.links)):
            frontier.failed(visit.url, for_good=True)
            return True
        if not (visit.wanted and analysis.detected == "other"):
            return False
        meta = {}
    if not frontier.limits.allows(visit.url):
        variants.note(meta, Outcome.PAGE)
        return False
    fingerprint, original = originals.settle(visit)
    if not original:
        variants.note(meta, Outcome.ITEM if visit.wanted else Outcome.PAGE)
        return False
    is_variant = variants.note_copy(meta, fingerprint, original)
    if frontier.state:
        page_type = fingerprint.page_type if is_variant and visit.wanted else None
        frontier.state.enter(visit.url, "alias", target=original.url, page_type=page_type)
    return True


def note_redirect_to_known(frontier: Frontier, request: Request) -> None:
    key = address_key(request.url)
    frontier.redirected(request, to_item=frontier.fingerprints.at(key) is not None)
    if _was_sent_away(request.meta) and not frontier.fingerprints.at(key):
        frontier.variants.note(request.meta, Outcome.REPEAT)
    else:
        frontier.variants.note_known(request.meta, key)


def note_failure(frontier: Frontier, request: Request, error: BaseException | None) -> None:
    is_refusal = status_of(error) in (400, 405, *REFUSALS) or _was_sent_away(request.meta)
    frontier.variants.note(request.meta, Outcome.DEAD_END if is_refusal else Outcome.MISS)


def _was_sent_away(meta: dict[str, Any]) -> bool:
    """Whether the link was answered as actions are, with a temporary redirect. A gate's leads back to the link."""
    hops = meta.get("redirect_urls", ())
    return bool(hops) and meta["redirect_reasons"][0] in TEMPORARY and not meta.get("vb_came_back")
