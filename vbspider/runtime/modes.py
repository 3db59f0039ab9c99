"""The values of VB_RENDER."""

from vbspider.errors import InputError

MARKUP_FIRST = ("fast", "markup")  # these start no browser until a page calls for one, if ever
MODES = ("auto", "static", "scripted", *MARKUP_FIRST)
CRAWL_MODES = (*MODES, "playwright")  # in which scrapy-playwright downloads the page, so that only a crawl has it


def checked_mode(mode: object, name: str, modes: tuple[str, ...] = MODES) -> str:
    if not isinstance(mode, str) or mode.lower() not in modes:
        raise InputError(f"{name} is {mode!r}: use {', '.join(modes[:-1])} or {modes[-1]}")
    return mode.lower()
