"""What the bench needs of an engine."""

from __future__ import annotations

import inspect
import json
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

from .cache import cached_folder
from .census import list_pages
from .content.things import Content, Thing


class Engine(ABC):
    """A site engine. Its programs are in `installed`, which no run changes; each run has its own `data` folder."""

    name: str
    packages: tuple[str, ...]  # with their versions
    content: Content

    @abstractmethod
    def install(self, folder: Path) -> None:
        """Put the packages into an empty folder."""

    @abstractmethod
    def publish(self, data: Path, saved: list[Thing], removed: list[Thing]) -> dict[int, str]:
        """Add, change and remove things, setting the site up if `data` is empty. Returns each saved thing's path."""

    @abstractmethod
    def serve(self, data: Path) -> AbstractContextManager[int]:
        """Serve the site on loopback, and give its port."""

    def main_fields(self, thing: Thing) -> dict[str, object]:
        """What the engine's page says of a thing."""
        return thing.main_fields()

    def listed_fields(self, thing: Thing) -> dict[str, object]:
        """What a listing says of a product."""
        fields = self.main_fields(thing)
        return {name: fields[name] for name in ("name", "price", "regular_price", "currency")}

    def pages(self, data: Path, origin: str) -> list[str]:
        return list_pages(origin)

    def sources(self) -> list[Path]:
        """The files that decide how the site is filled."""
        return [Path(inspect.getfile(type(self)))]

    @cached_property
    def installed(self) -> Path:
        return cached_folder(self.name, self.packages, self.install)

    def write_orders(self, data: Path, saved: list[Thing], removed: list[Thing]) -> Path:
        """Write the orders for a script that runs inside the engine, and return their file."""
        orders = asdict(self.content) | {"things": list(map(asdict, saved)), "removed": [thing.id for thing in removed]}
        del orders["edits"]
        file = data / "orders.json"
        file.write_text(json.dumps(orders))
        return file
