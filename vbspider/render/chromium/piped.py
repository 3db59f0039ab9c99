"""A Chromium that is our own child process, and is driven through its pipe. It ends by itself when we do."""

from __future__ import annotations

import asyncio
import os
import signal
import socket
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp

from vbspider.render.chromium.browser import ENVIRONMENT, START_SECONDS, Chromium, temporary_folders
from vbspider.render.chromium.devtools import Message, Pipe, PipeSession
from vbspider.render.chromium.tab import NO_BYPASS, NO_PROXY, Tab

# Chromium reads descriptor 3 and writes to 4, and `subprocess` can only set the first three.
# The shell removes the profile, $0, even if we have been killed.
WITH_PIPE = ("/bin/sh", "-c", '"$@" --user-data-dir="$0" 3<&0 4>&0 </dev/null && rm -rf "$0"')
POLL_SECONDS = 0.005
# It is to work unattended, at full speed in every tab, and to call no service of its makers.
UNATTENDED = """--headless --remote-debugging-pipe --no-startup-window --no-first-run --log-level=3 --hide-scrollbars
    --mute-audio --password-store=basic --use-mock-keychain --force-color-profile=srgb --disable-dev-shm-usage
    --disable-field-trial-config --disable-background-networking --disable-component-update --disable-breakpad
    --disable-extensions --disable-component-extensions-with-background-pages --disable-default-apps
    --disable-background-timer-throttling --disable-backgrounding-occluded-windows --disable-renderer-backgrounding
    --disable-hang-monitor --disable-ipc-flooding-protection --disable-back-forward-cache"""


class PipedChromium(Chromium):
    def __init__(self, child: subprocess.Popen[bytes], pipe: Pipe) -> None:
        super().__init__()
        self._child, self._pipe, self._session = child, pipe, PipeSession(pipe)
        self._contexts: dict[str, Tab] = {}
        pipe.closed.add_done_callback(self._lose_tabs)
        self._session.on("Target.targetCreated", self._close_pop_up)

    @classmethod
    async def launch(cls, arguments: Sequence[str], program: str, sandbox: bool) -> PipedChromium:
        """Raises ConnectionError."""
        command = [program, *UNATTENDED.split(), *arguments, *([] if sandbox else ["--no-sandbox"])]
        ours, theirs = socket.socketpair()
        _, pipe = await asyncio.get_running_loop().create_connection(Pipe, sock=ours)
        profile = Path(mkdtemp(prefix="vbspider-"))
        with TemporaryFile() as log:
            with theirs:
                child = subprocess.Popen(
                    [*WITH_PIPE, str(profile), *command],
                    stdin=theirs.fileno(),
                    stdout=log,
                    stderr=log,
                    env=os.environ | ENVIRONMENT,
                    start_new_session=True,  # so that the pages in flight are still finished after Ctrl-C
                )
            chromium = cls(child, pipe)
            chromium.folders = [profile]
            try:
                async with asyncio.timeout(START_SECONDS):
                    await chromium._find_process(chromium._session)
                    await chromium._session.send("Target.setDiscoverTargets", {"discover": True})
            except BaseException as error:
                chromium._kill()
                if not isinstance(error, Exception):
                    raise
                log.seek(0)
                said = log.read().decode(errors="replace").strip().partition("\n")[0]
                raise ConnectionError(said or str(error) or "it did not answer") from error
        chromium.folders = temporary_folders(profile)
        return chromium

    async def new_tab(self) -> Tab:
        send = self._session.send
        context = await send("Target.createBrowserContext", {"proxyServer": NO_PROXY, "proxyBypassList": NO_BYPASS})
        await send("Browser.setDownloadBehavior", context | {"behavior": "deny"})
        target = await send("Target.createTarget", context | {"url": "about:blank"})
        name = (await send("Target.attachToTarget", target | {"flatten": True}))["sessionId"]

        async def close() -> None:
            self.tabs.discard(tab)
            del self._contexts[context["browserContextId"]], self._pipe.listeners[name]
            await send("Target.disposeBrowserContext", context)

        tab = self._contexts[context["browserContextId"]] = Tab(PipeSession(self._pipe, name), close)
        self.tabs.add(tab)
        tab.session.on("Inspector.targetCrashed", tab.lose)
        tab.session.on("Inspector.detached", tab.lose)
        return tab

    async def close(self) -> None:
        try:
            await super().close()
        finally:
            self._kill()

    async def _quit(self) -> None:
        with suppress(ConnectionError):  # it may not wait to answer
            await self._session.send("Browser.close")
        while self._child.poll() is None:
            await asyncio.sleep(POLL_SECONDS)

    def _kill(self) -> None:
        self._pipe.transport.abort()
        if self._child.returncode is None:  # until it is waited for, its id cannot be another's
            with suppress(OSError):
                os.killpg(self._child.pid, signal.SIGKILL)
            self._child.wait()
        self._remove_folders()

    def _close_pop_up(self, event: Message) -> None:
        target = event["targetInfo"]
        if target["type"] == "page" and (opener := self._contexts.get(target.get("browserContextId"))):
            opener.refuse_pop_up(self._session.send("Target.closeTarget", {"targetId": target["targetId"]}))
