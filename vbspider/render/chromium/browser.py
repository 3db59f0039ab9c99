"""Finding, starting and ending a Chromium."""

from __future__ import annotations

import asyncio
import os
import shutil
import tempfile
from collections.abc import Awaitable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import uuid4

import psutil

from vbspider.errors import BrowserError

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

T = TypeVar("T")

# The headless shell comes first: it starts faster and takes less memory than a whole browser.
INSTALLED = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
NO_BROWSER = 'To crawl or extract without a browser, use --render markup, VB_RENDER = "markup" or render="markup".'
FIX = (
    "Run `playwright install --with-deps --only-shell chromium`, or install your system's Chromium "
    f"(`apt install chromium-headless-shell`), or set VB_BROWSER_PATH to a Chromium or Chrome program. {NO_BROWSER}"
)
# Every page passes through the driver as short-lived strings, of which Node would let 150 MB pile up.
DRIVER_OPTIONS = "--max-semi-space-size=4"
START_SECONDS = 60
CLOSE_SECONDS = 5


@dataclass(frozen=True)
class RemoteBrowser:
    """A browser that runs elsewhere: behind a DevTools (CDP) address, or else a Playwright server's."""

    url: str = field(repr=False)  # it often holds a token
    options: Mapping[str, Any] = field(default_factory=dict, repr=False)
    cdp: bool = True


def candidates(path: str | None = None) -> list[str | None]:
    """The programs to try, in order. None stands for Playwright's own download."""
    if path := path or os.environ.get("VB_BROWSER_PATH"):
        if program := shutil.which(Path(path).expanduser()):
            return [program]
        raise BrowserError(f"VB_BROWSER_PATH is {path}, which is not a program. Correct it or unset it. {NO_BROWSER}")
    return [*filter(None, map(shutil.which, INSTALLED)), None]


class Chromium:
    """One browser with the Playwright driver that serves it. If either dies, both are replaced."""

    def __init__(self, driver: Playwright, browser: Browser, process: psutil.Process | None) -> None:
        self._driver = driver
        self.browser = browser
        self.process = process
        arguments = process.cmdline() if process else []
        self.sandboxed = "--no-sandbox" not in arguments
        self._profiles = [one.partition("=")[2] for one in arguments if one.startswith("--user-data-dir=")]

    @classmethod
    async def start(cls, path: str | RemoteBrowser | None, arguments: Sequence[str]) -> Chromium:
        programs = [] if isinstance(path, RemoteBrowser) else candidates(path)
        driver = await _start_driver()
        try:
            if isinstance(path, RemoteBrowser):
                return cls(driver, await _connect(driver, path), None)
            browser = await _launch(driver, programs, arguments)
            return cls(driver, browser, await while_alive(browser, _process(browser), START_SECONDS))
        except BaseException:
            await _stop(driver)
            raise

    def processes(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [self.process, *self.process.children(recursive=True)] if self.process else []
        return []

    def memory(self) -> dict[psutil.Process, int]:
        """The bytes that each of the browser's processes has to itself. A remote browser gives none."""
        sizes = {}
        for process in self.processes():
            with suppress(psutil.Error):
                sizes[process] = own_memory(process)
        return sizes

    async def close(self) -> None:
        """End the browser and its driver, whatever state they are in. A remote browser only loses our tabs."""
        processes = self.processes()
        with suppress(Exception):
            await asyncio.wait_for(self.browser.close(), CLOSE_SECONDS)
        for process in processes:
            with suppress(psutil.Error):
                process.kill()
        await _stop(self._driver)
        for folder in self._profiles:  # a driver that was killed has left it behind
            if Path(folder).name.startswith("playwright_"):  # and it is no profile that a wrapper script has named
                shutil.rmtree(folder, ignore_errors=True)


async def while_alive(browser: Browser, work: Awaitable[T], seconds: float) -> T:
    """Raises TimeoutError as soon as the browser dies, since Playwright then leaves DevTools calls unanswered."""

    def died(_: Browser) -> None:
        if not deadline.expired():
            deadline.reschedule(0)

    async with asyncio.timeout(seconds) as deadline:
        browser.on("disconnected", died)
        try:
            return await work
        finally:
            browser.remove_listener("disconnected", died)


def own_memory(process: psutil.Process) -> int:
    memory = process.memory_info()
    return int(memory.rss - getattr(memory, "shared", 0))


async def _stop(driver: Playwright) -> None:
    with suppress(Exception):
        await asyncio.wait_for(driver.stop(), CLOSE_SECONDS)


async def _start_driver() -> Playwright:
    from playwright.async_api import async_playwright  # slow, and a crawl may render nothing

    # Playwright's driver takes its options from our environment only.
    options = os.environ.setdefault("NODE_OPTIONS", DRIVER_OPTIONS)
    try:
        return await async_playwright().start()
    finally:
        if options == DRIVER_OPTIONS:
            os.environ.pop("NODE_OPTIONS", None)


async def _connect(driver: Playwright, remote: RemoteBrowser) -> Browser:
    from playwright.async_api import Error

    try:
        if remote.cdp:
            return await driver.chromium.connect_over_cdp(remote.url, **remote.options)
        return await driver.chromium.connect(remote.url, **remote.options)
    except Error as error:
        setting = "PLAYWRIGHT_CDP_URL" if remote.cdp else "PLAYWRIGHT_CONNECT_URL"
        cause = error.message.splitlines()[0].replace(remote.url, "that address")
        raise BrowserError(f"No browser answers at {setting} ({cause}). Start it, or unset the setting.") from None


async def _launch(driver: Playwright, programs: list[str | None], arguments: Sequence[str]) -> Browser:
    from playwright.async_api import Error

    # Chromium's sandbox refuses root, and many containers forbid what it needs: only a launch can tell.
    sandboxes = [False] if hasattr(os, "geteuid") and os.geteuid() == 0 else [True, False]
    faults = {}
    for program in programs:
        for sandbox in sandboxes:
            try:
                return await driver.chromium.launch(
                    executable_path=program,
                    args=list(arguments),
                    chromium_sandbox=sandbox,
                    handle_sigint=False,  # after Ctrl-C the pages in flight are still finished
                    # Nothing is saved, so it is never made. The driver's own would outlive a killed driver.
                    artifacts_dir=Path(tempfile.gettempdir(), f"vbspider-{uuid4().hex}"),
                    timeout=START_SECONDS * 1000,
                )
            except Error as error:
                if program or "Executable doesn't exist" not in error.message:
                    faults[program or "Playwright's Chromium"] = error.message.splitlines()[0]
    problem = "; ".join(f"{program} did not start ({fault})" for program, fault in faults.items())
    raise BrowserError(f"{problem or 'No browser was found'}. {FIX}")


async def _process(browser: Browser) -> psutil.Process | None:
    """The browser's main process, so that a stuck one can be killed."""
    session = await browser.new_browser_cdp_session()
    listed = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
    await session.detach()
    ids = {process["id"] for process in listed if process["type"] == "browser"}
    # A browser in a container of its own reports an id that means another process here.
    return next((child for child in psutil.Process().children(recursive=True) if child.pid in ids), None)
