"""The values of VB_RENDER."""

from vbspider.errors import InputError

MARKUP_FIRST = ("fast", "markup")  # these start no browser until a page calls for one, if ever
MODES = ("auto", "static", "scripted", *MARKUP_FIRST)


def checked_mode(mode: object, name: str) -> str:
    if not isinstance(mode, str) or mode.lower() not in MODES:
        raise InputError(f"{name} is {mode!r}: use {', '.join(MODES[:-1])} or {MODES[-1]}")
    return mode.lower()
