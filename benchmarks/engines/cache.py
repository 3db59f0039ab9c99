"""Folders that are built once, in the user's cache folder, and shared by every run and checkout."""

from __future__ import annotations

import fcntl
import hashlib
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path


def cached_folder(name: str, recipe: object, build: Callable[[Path], None]) -> Path:
    """The folder that `build` fills. Another recipe gets another folder, so none changes while it is in use."""
    digest = hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]
    folder = user_cache_path("vbspider-engines", ensure_exists=True) / f"{name}-{digest}"
    complete = folder / ".complete"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            print(f"Building {folder}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            complete.touch()
    return folder
