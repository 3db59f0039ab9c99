"""Where sites' profiles are kept between runs."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import Protocol
from urllib.parse import quote
from uuid import uuid4

from vbspider.errors import InputError

logger = logging.getLogger(__name__)


class ProfileStore(Protocol):
    def get(self, site: str) -> bytes:
        """Empty for a site without one."""

    def put(self, site: str, profile: bytes) -> None: ...


class ProfileFolder:
    """A file for each site in a state's folder. Unlike the state's database, it can be read while a crawl runs."""

    def __init__(self, state_dir: str | Path, *, read_only: bool = False) -> None:
        if read_only and not Path(state_dir).expanduser().is_dir():
            raise InputError(f"{state_dir}: no such folder. Give the state of a crawl")
        self._folder, self._read_only = Path(state_dir).expanduser() / "profiles", read_only

    def get(self, site: str) -> bytes:
        try:
            return self._path(site).read_bytes()
        except OSError:
            return b""

    def put(self, site: str, profile: bytes) -> None:
        if self._read_only:
            return
        draft = self._folder / f".{uuid4().hex}"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(profile)
            draft.replace(self._path(site))
        except OSError as error:
            logger.warning("Cannot keep the profile of %s, so the next run learns it again: %s", site, error)

    def _path(self, site: str) -> Path:
        return self._folder / f"{quote(site, safe='')}.json"
