"""vbspider's model of one page type with one part taken out, in training and in use alike."""

from __future__ import annotations

import gc
import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import orjson

from vbspider.blocks.focus import Thresholds, measure
from vbspider.blocks.snapshot import AFTER_BREAK, PREFORMATTED, Snapshot
from vbspider.blocks.tree import tree_from_layout
from vbspider.datasets.altered_copies import make_bare
from vbspider.datasets.labels import LabelledPage
from vbspider.labelling import labeller
from vbspider.labelling.model import MANIFEST, Model, load_model
from vbspider.labelling.reading import Reading
from vbspider.labelling.steps import finished
from vbspider.training.examples import Example, Layout

from ..comparison_store import Store
from .peers import Item

logger = logging.getLogger(__name__)
EVERYWHERE = [0, 0, 1280, 800]


def make_blind(layout: Layout) -> None:
    """Leave only what the markup says: all is visible, in one place and in one font."""
    kept = AFTER_BREAK | PREFORMATTED
    layout["fonts"] = [[16, 400, False, "rgb(0, 0, 0)", "start"]]
    for box in layout["boxes"]:
        box[3:9] = [*EVERYWHERE, box[7] & kept, ""]
    for passage in layout["passages"]:
        passage[2:8] = [*EVERYWHERE, 0, passage[7] & kept]
    for span in layout["spans"]:
        span[7:9] = [span[7] and 16, 0]
    for image in layout["images"]:
        image[5:10] = [*EVERYWHERE, 0]


class Unfocused(Reading):
    """A reading whose main region is always the whole page."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.region = measure(self.tree.root, self.tree.root)
        self.features["in_region"][:] = self.features["region_text"][:] = 1

    def focus(self, page_type: str, thresholds: Thresholds) -> None:
        self.page_type = page_type


@dataclass(frozen=True)
class Ablation:
    name: str  # of its model's folder
    change: Callable[[Layout], None] | None = None
    reading: type[Reading] = Reading
    chained: bool = True
    page_type: str = "news"

    def read(self, snapshot: Snapshot | None) -> Reading | None:
        if snapshot is None:
            return None
        layout = orjson.loads(snapshot.layout)
        if self.change:
            self.change(layout)
        tree = tree_from_layout(layout)
        return self.reading(tree, snapshot.url, snapshot.fetched_at) if tree.passages else None

    def model(self, store: Store, pages: Sequence[LabelledPage]) -> Model:
        """Trained on these pages, unless an earlier run left it."""
        folder = store.folder("ablations") / self.name
        if not (folder / MANIFEST).exists():
            from vbspider.training.scratch import train_from_scratch  # slow to import

            logger.info("Training %s on %d pages", self.name, len(pages))
            gc.disable()  # each collection would walk every page's objects
            try:
                readings = zip(pages, map(self.read, store.snapshots(pages)), strict=True)
                train_from_scratch([Example(page, reading) for page, reading in readings if reading]).save(folder)
            finally:
                gc.enable()
        model = load_model(str(folder))
        parts = {name: data for name, data in model.contents.items() if not name.endswith(".crfsuite")}
        return model if self.chained else Model(model.manifest, parts)

    def extract(self, model: Model, snapshot: Snapshot | None) -> Item:
        if not (reading := self.read(snapshot)):
            return {}
        finished(labeller.focus(model, reading, self.page_type))
        finished(labeller.label(model, reading))
        return asdict(labeller.assemble(model, reading)[0])


ABLATIONS = {
    "the reference": Ablation("whole"),
    "without visual features": Ablation("blind", make_blind),
    "without focusing": Ablation("unfocused", reading=Unfocused),
    "without declared metadata": Ablation("bare", make_bare),
    "without the CRF": Ablation("whole", chained=False),
}
