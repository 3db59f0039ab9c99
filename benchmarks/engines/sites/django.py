"""Engines that are Django apps. Each has a virtual environment, and a project in django_projects/ that runs in it."""

from __future__ import annotations

import json
from contextlib import AbstractContextManager
from pathlib import Path

from ..content.things import Thing
from ..engine import Engine
from ..processes import free_port, install_python_packages, listening, run

PROJECTS = Path(__file__).with_name("django_projects")


class DjangoEngine(Engine):
    def install(self, folder: Path) -> None:
        install_python_packages(self.packages, folder)

    def publish(self, data: Path, saved: list[Thing], removed: list[Thing]) -> dict[int, str]:
        output = run(*self._manage("publish", self.write_orders(data, saved, removed)), cwd=data)
        return dict(json.loads(output.splitlines()[-1]))

    def serve(self, data: Path) -> AbstractContextManager[int]:
        port = free_port()
        return listening(*self._manage("serve", str(port)), address=port, log=data / "server.log", cwd=data)

    def sources(self) -> list[Path]:
        return [PROJECTS / "common.py", PROJECTS / f"{self.name}_project.py"]

    def _manage(self, *arguments: str | Path) -> list[str | Path]:
        return [self.installed / "bin/python", PROJECTS / "manage.py", f"{self.name}_project", *arguments]
