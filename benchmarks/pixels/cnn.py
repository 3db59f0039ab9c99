"""A small convolutional network over a block's thumbnail and place: as a classifier, and as an extractor by itself."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from vbspider.blocks.model import Passage
from vbspider.blocks.tree import build_tree
from vbspider.datasets.labels import LabelledPage
from vbspider.pixels.canvas import patches
from vbspider.pixels.classifier import KINDS
from vbspider.pixels.features import GROUPS, place

from ..comparison_store import Store
from .blocks import MOST_OF_A_KIND, labelled_blocks, thumbnails

EPOCHS, BATCH = 12, 128


def _layer(given: int, made: int, stride: int) -> list[nn.Module]:
    return [nn.Conv2d(given, made, 3, stride, 1), nn.BatchNorm2d(made), nn.ReLU()]


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        torch.set_num_threads(1)
        self.looks = nn.Sequential(
            *_layer(4, 12, 2), *_layer(12, 24, 2), *_layer(24, 32, 2), nn.AdaptiveAvgPool2d((3, 2)), nn.Flatten()
        )
        self.place = nn.Sequential(nn.BatchNorm1d(len(GROUPS["place"])), nn.Linear(len(GROUPS["place"]), 32), nn.ReLU())
        self.verdict = nn.Sequential(nn.Linear(32 * 6 + 32, 64), nn.ReLU(), nn.Linear(64, len(KINDS)))

    def forward(self, pictures: np.ndarray, places: np.ndarray) -> torch.Tensor:
        looks = self.looks(torch.from_numpy(pictures).contiguous(memory_format=torch.channels_last) / 255)
        return self.verdict(torch.cat([looks, self.place(torch.from_numpy(places).clamp(min=0).log1p())], 1))

    def fit(self, pictures: np.ndarray, places: np.ndarray, kinds: np.ndarray) -> None:
        steps = max(len(kinds) // BATCH, 1)
        optimiser = torch.optim.AdamW(self.parameters(), weight_decay=0.05)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=EPOCHS * steps)
        for _ in range(EPOCHS):
            for rows in np.array_split(torch.randperm(len(kinds)).numpy(), steps):
                optimiser.zero_grad()
                nn.functional.cross_entropy(
                    self(pictures[rows], places[rows]), torch.from_numpy(kinds[rows])
                ).backward()
                optimiser.step()
                schedule.step()

    @torch.no_grad()
    def probabilities(self, pictures: np.ndarray, places: np.ndarray) -> np.ndarray:
        self.eval()
        batches = (slice(start, start + BATCH) for start in range(0, len(places), BATCH))
        return np.vstack([self(pictures[rows], places[rows]).softmax(1).numpy() for rows in batches])


def trained(store: Store, pages: Sequence[LabelledPage]) -> Network:
    """Trained on these pages, unless an earlier run left it."""
    torch.manual_seed(0)
    network, path = Network(), store.folder("cnn.npz")
    if not path.exists():
        blocks = labelled_blocks(store, pages, MOST_OF_A_KIND)
        network.fit(blocks.thumbnails, blocks.features[:, -len(GROUPS["place"]) :], blocks.kinds)
        np.savez(path, **{name: weights.numpy() for name, weights in network.state_dict().items()})
    with np.load(path) as stored:
        network.load_state_dict({name: torch.from_numpy(weights) for name, weights in stored.items()})
    return network


def extract(network: Network, store: Store, page: LabelledPage) -> dict[str, str]:
    """The likeliest title, and the text of the blocks classed as body."""
    if not (photographed := store.photographed(page)):
        return {}
    found = [one for one in patches(build_tree(photographed[0]), photographed[1]) if isinstance(one.part, Passage)]
    if not found:
        return {}
    found.sort(key=lambda one: one.part.index)
    odds = network.probabilities(thumbnails(found), np.array(list(map(place, found)), np.float32))
    body = [one.part.text for one, kind in zip(found, odds.argmax(axis=1), strict=True) if KINDS[kind] == "body"]
    return {"title": found[odds[:, KINDS.index("title")].argmax()].part.text, "content": "\n".join(body)}
