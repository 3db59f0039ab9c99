"""The pipe to Chromium, and the search for a browser."""

import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vbspider.render.chromium.devtools import DevToolsError, Pipe, PipeSession
from vbspider.render.chromium.manager import BrowserManager
from vbspider.render.chromium.programs import candidates
from vbspider.render.chromium.tab import ScriptFailed


@given(st.lists(st.text()), st.integers(1, 40))
def test_messages_arrive_whole_however_they_are_cut(texts, size):
    async def main():
        pipe, heard = Pipe(), []
        PipeSession(pipe).on("Said", lambda event: heard.append(event["text"]))
        events = ({"method": "Said", "params": {"text": text}} for text in texts)
        data = b"".join(json.dumps(event, ensure_ascii=False).encode() + b"\0" for event in events)
        for start in range(0, len(data), size):
            pipe.data_received(data[start : start + size])
        await asyncio.sleep(0)
        return heard

    assert asyncio.run(main()) == texts


def test_a_tab_gives_text_back_as_it_was_and_names_its_faults():
    text = 'a "quote", a \\, 中文, 😀, \0, \u2028 and </script>' * 20_000

    async def main():
        manager = BrowserManager()
        chromium = await manager.running()
        try:
            tab = await chromium.new_tab()
            assert await tab.call("text => text", text) == text
            assert (await tab.call("() => '😀'[0] + ' of it'")).endswith(" of it")
            with pytest.raises(ScriptFailed, match="RangeError: far"):
                await tab.call("() => { throw new RangeError('far') }")
            with pytest.raises(DevToolsError, match="wasn't found"):
                await tab.session.send("No.suchCommand")
        finally:
            await manager.close()
        with pytest.raises(ConnectionError):
            await tab.call("() => 1")

    asyncio.run(main())


def test_playwrights_newest_download_is_found(tmp_path, monkeypatch):
    programs = [tmp_path / f"chromium_headless_shell-{build}/linux/chrome-headless-shell" for build in (1200, 1260)]
    for program in programs:
        program.parent.mkdir(parents=True)
        program.touch()
    monkeypatch.delenv("VB_BROWSER_PATH", raising=False)
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    assert candidates()[-1] == str(programs[1])
