"""A private copy of an engine's site, served on loopback."""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .cache import cached_folder
from .engine import Engine
from .front import FrontServer


class RunningSite:
    def __init__(self, engine: Engine, data: Path, front: FrontServer, paths: dict[int, str]) -> None:
        self.engine, self.data, self.front, self.paths = engine, data, front, paths
        self.things = {thing.id: thing for thing in engine.content.things}
        self._server = ExitStack()

    @property
    def url(self) -> str:
        return self.front.origin + "/"

    def start(self) -> None:
        self.front.engine_port = self._server.enter_context(self.engine.serve(self.data))

    def stop(self) -> None:
        self._server.close()

    def expected(self) -> dict[str, dict[str, object]]:
        """The main fields of each thing that the site now has, by its path."""
        return {self.paths[thing.id]: self.engine.main_fields(thing) for thing in self.things.values()}

    def listed(self) -> dict[str, dict[str, object]]:
        """Likewise, what a shop's listings show of each product."""
        return {self.paths[thing.id]: self.engine.listed_fields(thing) for thing in self.things.values()}

    def pages(self) -> list[str]:
        return self.engine.pages(self.data, self.front.origin)

    def edit(self) -> dict[str, str]:
        """Make the second night's edits. Returns the change that is due at each path."""
        edits = self.engine.content.edits
        self.stop()
        self.paths |= self.engine.publish(self.data, edits.saved, edits.removed)
        self.start()
        self.things |= {thing.id: thing for thing in edits.saved}
        for thing in edits.removed:
            del self.things[thing.id]
        return {self.paths[number]: change for number, change in edits.changes.items()}


@contextmanager
def running(engine: Engine, port: int = 0) -> Iterator[RunningSite]:
    """Serve the first night's site. The engine is installed and filled on first use."""

    def fill(folder: Path) -> None:
        (folder / "data").mkdir()
        paths = engine.publish(folder / "data", engine.content.things, [])
        (folder / "paths.json").write_text(json.dumps(list(paths.items())))

    recipe = engine.packages, engine.content, [file.read_bytes() for file in engine.sources()]
    filled = cached_folder(f"{engine.name}-site", recipe, fill)
    with tempfile.TemporaryDirectory(prefix=f"{engine.name}-") as folder, FrontServer(port) as front:
        data = shutil.copytree(filled / "data", Path(folder, "data"), symlinks=True)
        site = RunningSite(engine, data, front, dict(json.loads((filled / "paths.json").read_text())))
        try:
            site.start()
            yield site
        finally:
            site.stop()
