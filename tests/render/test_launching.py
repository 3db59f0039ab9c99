"""Starting a browser: its sandbox, and what it leaves behind."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from conftest import PATIENCE
from scrapy.settings import Settings

from vbspider.render.chromium.manager import BrowserManager
from vbspider.render.chromium.programs import candidates
from vbspider.scrapy_ext.navigation.browser import OnlineBrowser

WHOLE = os.environ.get("FULL_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
# It notes whether each start asks for the sandbox, and fails the starts that are named. It runs as root too.
WRAPPER = """#!/bin/sh
case "$*" in *--no-sandbox*) echo off;; *) echo on;; esac >> "$0.log"
case " {failing} " in *" $(($(wc -l < "$0.log"))) "*) exit 137;; esac
exec "{program}" --no-sandbox "$@"
"""
KILLED = """
import asyncio, os
from vbspider.render.chromium.manager import BrowserManager

async def main():
    print((await BrowserManager().running()).folders[0].is_dir(), flush=True)
    os.kill(os.getpid(), 9)

asyncio.run(main())
"""


@pytest.mark.parametrize(
    ("options", "failing", "starts", "warns"),
    [
        (None, "1", "on on on", False),
        (None, "1 2", "on on off on", True),
        (None, "2 3", "on on on on", False),
        ({"timeout": 60_000}, "1", "on on on", False),
        ({"chromium_sandbox": False}, "", "off off", False),
    ],
    ids=["one failed start", "no sandbox here", "failed restarts", "launch options", "not wanted"],
)
def test_the_sandbox_is_given_up_only_where_it_never_starts(
    tmp_path, monkeypatch, caplog, options, failing, starts, warns
):
    wrapper = tmp_path / "browser"
    wrapper.write_text(WRAPPER.format(failing=failing, program=candidates()[0] or pytest.skip("needs a program")))
    wrapper.chmod(0o755)
    monkeypatch.setenv("VB_BROWSER_PATH", str(wrapper))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)

    async def start_twice():
        manager = OnlineBrowser(Settings({"PLAYWRIGHT_LAUNCH_OPTIONS": options})) if options else BrowserManager()
        await manager.retire(await manager.running())
        await manager.running()
        await manager.close()

    asyncio.run(start_twice())
    assert (tmp_path / "browser.log").read_text().split() == starts.split()
    assert ("runs without its sandbox" in caplog.text) == warns


@pytest.fixture
def temporary(monkeypatch):
    """Short, because Chromium keeps a socket in it."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("TMPDIR", folder)
        monkeypatch.setattr(tempfile, "tempdir", folder)
        yield Path(folder)


@pytest.mark.skipif(not WHOLE, reason="needs a whole Chromium or Chrome")
@pytest.mark.parametrize("has_home", [True, False])
def test_a_whole_chromium_needs_no_home_and_leaves_no_folder(temporary, monkeypatch, driven, has_home):
    monkeypatch.setenv("HOME", str(temporary) if has_home else "/dev/null/none")

    async def main():
        manager = BrowserManager(WHOLE)
        chromium = await manager.running()
        answer = await (await chromium.new_tab()).call("() => 1 + 1")
        if has_home:
            chromium.process.kill()
        await manager.close()
        return answer

    assert (asyncio.run(main()), list(temporary.iterdir())) == (2, [])


def test_a_killed_crawl_leaves_no_profile(temporary):
    assert subprocess.run([sys.executable, "-c", KILLED], stdout=subprocess.PIPE).stdout == b"True\n"
    end = time.monotonic() + PATIENCE
    while list(temporary.iterdir()) and time.monotonic() < end:
        time.sleep(0.05)
    assert not list(temporary.iterdir())
