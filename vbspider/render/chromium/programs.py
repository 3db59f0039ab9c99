"""Finding a Chromium that starts."""

from __future__ import annotations

import logging
import os
import shutil
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from platformdirs import user_cache_path

from vbspider.errors import BrowserError

if TYPE_CHECKING:
    from vbspider.render.chromium.browser import Chromium

logger = logging.getLogger(__name__)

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
DOWNLOADED = "chromium_headless_shell-*/*/chrome-headless-shell"  # by Playwright, on Linux and macOS


@dataclass(frozen=True)
class RemoteBrowser:
    """A browser that runs elsewhere: behind a DevTools (CDP) address, or else a Playwright server's."""

    url: str = field(repr=False)  # it often holds a token
    options: Mapping[str, Any] = field(default_factory=dict, repr=False)
    cdp: bool = True


def candidates(path: str | None = None) -> list[str | None]:
    """The programs to try, in order. None stands for a download that only Playwright knows the place of."""
    if path := path or os.environ.get("VB_BROWSER_PATH"):
        if program := shutil.which(Path(path).expanduser()):
            return [program]
        raise BrowserError(f"VB_BROWSER_PATH is {path}, which is not a program. Correct it or unset it. {NO_BROWSER}")
    downloads = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or user_cache_path("ms-playwright"))
    newest = max(map(str, downloads.glob(DOWNLOADED)), default=None)
    return [*filter(None, map(shutil.which, INSTALLED)), newest]


async def first_to_start(
    programs: Iterable[str | None], launch: Callable[[str | None, bool], Awaitable[Chromium]], sandbox: bool | None
) -> Chromium:
    """`launch` takes a program and whether to sandbox it. It raises ConnectionError with the cause of a failure.

    With `sandbox` None, it is on wherever it starts: Chromium refuses it to root, and many containers forbid what it
    needs. Only a launch can tell, and one may fail for any reason, so it is tried twice.
    """
    if sandbox is None and hasattr(os, "geteuid") and os.geteuid() == 0:
        sandbox = False
    faults: dict[str, str] = {}
    for program in programs:
        name = program or "Playwright's Chromium"
        for sandboxed in (True, True, False) if sandbox is None else (sandbox,):
            try:
                chromium = await launch(program, sandboxed)
            except ConnectionError as error:
                if not program and "Executable doesn't exist" in str(error):
                    break
                faults[name] = str(error)
                continue
            if sandbox is None and not sandboxed:
                logger.warning("%s runs without its sandbox, because it did not start with it (%s)", name, faults[name])
            chromium.sandboxed = sandboxed
            return chromium
    problem = "; ".join(f"{program} did not start ({fault})" for program, fault in faults.items())
    raise BrowserError(f"{problem or 'No browser was found'}. {FIX}")
