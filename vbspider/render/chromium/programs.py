"""Finding a Chromium that starts."""

from __future__ import annotations

import os
import shutil
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_cache_path

from vbspider.errors import BrowserError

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


async def first_to_start(path: str | None, launch: Callable[[str | None, bool], Awaitable[T]]) -> T:
    """`launch` takes a program and whether to sandbox it. It raises ConnectionError with the cause of a failure."""
    # Chromium's sandbox refuses root, and many containers forbid what it needs: only a launch can tell.
    sandboxes = [False] if hasattr(os, "geteuid") and os.geteuid() == 0 else [True, False]
    faults = {}
    for program in candidates(path):
        for sandbox in sandboxes:
            try:
                return await launch(program, sandbox)
            except ConnectionError as error:
                if program or "Executable doesn't exist" not in str(error):
                    faults[program or "Playwright's Chromium"] = str(error)
    problem = "; ".join(f"{program} did not start ({fault})" for program, fault in faults.items())
    raise BrowserError(f"{problem or 'No browser was found'}. {FIX}")
