"""Going through a settled page as a reader would: to the end of its list, or through a product's options."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import prod
from time import monotonic

from vbspider.render.activity import Combination, Growth
from vbspider.render.chromium.interceptor import RequestInterceptor
from vbspider.render.chromium.settling import Settler

STEP_FACTOR = 20  # times the usual scrolls: the most scrolls and presses for one list
MOST_CHOICES = 60  # combinations of a product's options


async def read_to_the_end(page: Settler, interceptor: RequestInterceptor) -> Growth | None:
    """Scroll, and press for more, until neither brings any. Says why the list is not whole, if it is not."""
    is_refused = False
    for _ in range(page.waiting.scrolls * STEP_FACTOR):
        await _follow_cards(page, interceptor)
        if monotonic() >= page.end:
            break
        if await page.step("scroll"):
            await page.rest()
        elif (is_sure := await page.step("aim")) is not None:
            interceptor.restrict(may_post=is_sure)
            await page.step("press")
            await page.rest()
            effect = await page.step("judge")
            is_refused |= is_sure and not effect and interceptor.has_refused
            if effect == "address":  # a router is coming back from there
                await page.rest()
        elif is_refused or not await page.step("exhaust"):
            return Growth("load_more")
        else:
            return await page.growth(is_settled=True)
    return await page.growth(is_settled=True) or Growth("scroll_limit")


async def _follow_cards(page: Settler, interceptor: RequestInterceptor) -> None:
    while monotonic() < page.end and await page.step("hasCard"):
        interceptor.restrict(may_post=False)
        if not await page.step("pressCard"):
            await page.rest()
        if await page.step("judgeCard"):
            await page.rest()
        interceptor.restrict(may_post=True)  # for what scrolling loads


async def choose_options(
    page: Settler, interceptor: RequestInterceptor, known: Sequence[str], read: str
) -> list[Combination] | None:
    """The page with each combination of its options chosen. None if they are too many, or the time runs out."""
    groups, is_sure = await page.step("options", known)
    if prod(map(len, groups)) > MOST_CHOICES:
        return None
    choices: list[Combination] = []
    chosen: tuple[str, ...] = ()
    for names in product(*groups) if groups else ():
        interceptor.restrict(may_post=is_sure)
        earlier, state = len(interceptor.data), "chosen"
        while names[: len(chosen)] != chosen:
            chosen = chosen[:-1]
        while len(chosen) < len(names) and state in ("chosen", "again"):
            state = await page.step("choose", len(chosen), names[len(chosen)])
            if not await page.rest() or monotonic() >= page.end:
                return None
            chosen = names[: len(chosen) + (state == "chosen")]
        # After a request that has failed, the page still shows the choice before.
        is_stale = interceptor.has_refused or any(one.may_pass for one in interceptor.data[earlier:])
        if state == "chosen" and not is_stale:
            choices.append(Combination(names, (await page.world.run(read))[0]))
        elif state != "absent":
            choices.append(Combination(names, is_disabled=state == "disabled" and len(chosen) == len(names) - 1))
    return choices
