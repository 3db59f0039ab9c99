"""The values of VB_RENDER."""

from vbspider.errors import InputError

MODES = ("auto", "static", "scripted")


def checked_mode(mode: object, name: str) -> str:
    if not isinstance(mode, str) or mode.lower() not in MODES:
        raise InputError(f"{name} is {mode!r}: use auto, static or scripted")
    return mode.lower()
