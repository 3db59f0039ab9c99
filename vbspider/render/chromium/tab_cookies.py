"""Lending a jar's cookies to a tab, and taking back what the page did to them."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from vbspider.fetch.network import Cookie, Network

if TYPE_CHECKING:
    from vbspider.render.chromium.devtools import Session

TabCookies = dict[tuple[str, str, str], Cookie]  # by domain, path and name


async def tab_cookies(session: Session) -> TabCookies:
    cookies = (await session.send("Network.getAllCookies"))["cookies"]
    return {(cookie["domain"], cookie["path"], cookie["name"]): cookie for cookie in cookies}


async def lend_cookies(session: Session, network: Network) -> TabCookies:
    """Returns the cookies as the tab has taken them."""
    if not (cookies := await network.lend_cookies()):
        return {}
    # One by one, because the browser refuses a whole list for one cookie that it finds malformed.
    await asyncio.gather(*(session.send("Network.setCookie", one) for one in cookies), return_exceptions=True)
    return await tab_cookies(session)


async def return_cookies(network: Network, given: TabCookies, now: TabCookies) -> None:
    changed = [cookie for key, cookie in now.items() if key not in given or given[key]["value"] != cookie["value"]]
    await network.return_cookies(changed, [cookie for key, cookie in given.items() if key not in now])
