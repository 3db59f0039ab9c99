"""A running Chromium: its tabs, its processes and their memory."""

from __future__ import annotations

import asyncio
import os
import shutil
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path

import psutil

from vbspider.render.chromium.devtools import Session
from vbspider.render.chromium.tab import Tab

START_SECONDS = 60
CLOSE_SECONDS = 5
# Or a whole Chromium keeps crash reports and desktop settings in the user's home, and does not start without one.
ENVIRONMENT = {"CHROME_CONFIG_HOME": os.devnull, "GSETTINGS_BACKEND": "memory"}


class Chromium(ABC):
    def __init__(self) -> None:
        self.process: psutil.Process | None = None  # the main one; a remote browser has none
        self.folders: list[Path] = []  # its temporary ones
        self.sandboxed = True
        self.tabs: set[Tab] = set()

    @abstractmethod
    async def new_tab(self) -> Tab: ...

    @abstractmethod
    async def _quit(self) -> None:
        """Ask the browser to end, and wait for that."""

    def processes(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [self.process, *self.process.children(recursive=True)] if self.process else []
        return []

    def memory(self) -> dict[psutil.Process, int]:
        """The bytes that each of the browser's processes has to itself."""
        sizes = {}
        for process in self.processes():
            with suppress(psutil.Error):
                sizes[process] = own_memory(process)
        return sizes

    async def close(self) -> None:
        """End the browser, whatever state it is in. A remote one only loses our tabs."""
        processes = self.processes()
        with suppress(Exception):
            await asyncio.wait_for(self._quit(), CLOSE_SECONDS)
        for process in processes:
            with suppress(psutil.Error):
                process.kill()
        self._lose_tabs()
        self._remove_folders()

    def _remove_folders(self) -> None:
        while self.folders:
            shutil.rmtree(self.folders.pop(), ignore_errors=True)

    def _lose_tabs(self, *_: object) -> None:
        for tab in self.tabs:
            tab.lose()

    async def _find_process(self, session: Session) -> None:
        """So that a stuck browser can be killed. The program that was started may only be a script around it."""
        listed = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        ids = {process["id"] for process in listed if process["type"] == "browser"}
        # A browser in a container of its own reports an id that means another process here.
        self.process = next((child for child in psutil.Process().children(recursive=True) if child.pid in ids), None)


def temporary_folders(profile: Path) -> list[Path]:
    """What a running browser would leave if it were killed. A whole Chromium has a second folder, for a socket."""
    link = profile / "SingletonSocket"
    return [profile, link.readlink().parent] if link.is_symlink() else [profile]


def own_memory(process: psutil.Process) -> int:
    memory = process.memory_info()
    return int(memory.rss - getattr(memory, "shared", 0))
