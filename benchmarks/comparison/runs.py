"""Each extractor's items for the pages of one store. All but the shipped model's are kept between runs."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache, partial

from vbspider.analysis import Options, analyse
from vbspider.datasets.labels import LabelledPage
from vbspider.errors import InputError, PageError

from ..comparison_store import Store
from ..comparison_tables import Items
from . import peers, templates
from .ablations import Ablation

logger = logging.getLogger(__name__)


def _html(store: Store, page: LabelledPage) -> str:
    try:
        return store.html(page)
    except (InputError, PageError) as error:
        logger.warning("Every extractor misses %s: %s", page.path, error)
        return ""


def shipped(store: Store, pages: Sequence[LabelledPage], model_dir: str | None) -> Items:
    """As `vbspider extract` reads them: the type is detected, and a page that is rejected gives no item."""
    pairs = zip(pages, store.snapshots(pages), strict=True)
    analyses = ((page, analyse(snapshot, Options(model_dir=model_dir))) for page, snapshot in pairs if snapshot)
    return {page.url: asdict(analysis.item) for page, analysis in analyses if not analysis.rejection}


def peer(store: Store, pages: Sequence[LabelledPage], extract: peers.Peer) -> Items:
    def run(page: LabelledPage) -> peers.Item:
        return peers.run(extract, _html(store, page), page)

    items = {page.url: store.kept(extract.__name__, page, partial(run, page)) for page in pages}
    if errors := Counter(item["error"] for item in items.values() if "error" in item):
        logger.warning("%s failed on some pages: %s", extract.__name__, dict(errors))
    return items


def with_siblings(pages: Sequence[LabelledPage]) -> list[LabelledPage]:
    """The pages whose site has another one, from which a template can be learnt."""
    sites = Counter(page.site for page in pages)
    return [page for page in pages if sites[page.site] > 1]


def templated(store: Store, pages: Sequence[LabelledPage], *, meta: bool) -> Items:
    """Each page is read with the template of its site's other pages, as they were before any redesign."""
    before = Store(store.root)

    @cache
    def lessons(site: str) -> list[templates.Document]:
        return [templates.Document(page, _html(before, page)) for page in pages if page.site == site]

    def induce(page: LabelledPage) -> templates.Template:
        return templates.induce([one for one in lessons(page.site) if one.page is not page], meta=meta)

    def read(page: LabelledPage) -> peers.Item:
        template = before.kept(f"templates-meta-{meta}", page, partial(induce, page))
        return templates.apply(template, templates.Document(page, _html(store, page)))

    return {page.url: store.kept(f"templated-meta-{meta}", page, partial(read, page)) for page in pages}


def pixels_only(store: Store, pages: Sequence[LabelledPage], train: Sequence[LabelledPage]) -> Items:
    from ..pixels import cnn  # torch is slow to import

    network = cnn.trained(Store(store.root), train)
    store.photograph(pages)
    return {page.url: store.kept("cnn", page, partial(cnn.extract, network, store, page)) for page in pages}


def ablated(store: Store, pages: Sequence[LabelledPage], ablation: Ablation, train: Sequence[LabelledPage]) -> Items:
    model = ablation.model(Store(store.root), train)
    return {
        page.url: store.kept(f"{ablation.name}-{model.version}", page, partial(ablation.extract, model, snapshot))
        for page, snapshot in zip(pages, store.snapshots(pages), strict=True)
    }
