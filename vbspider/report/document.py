"""Self-contained HTML. Data enters as JSON only, and the policy lets nothing run or load but our own code."""

from __future__ import annotations

import base64
import hashlib
import os
import shutil
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from string import Template
from uuid import uuid4

import orjson

ASSETS = files(__package__) / "assets"


def _asset(name: str) -> str:
    """A file, or all the scripts of a folder. They only declare things, but for start.js, which comes last."""
    if not (asset := ASSETS / name).is_dir():
        return asset.read_text("utf-8")
    scripts = sorted(asset.iterdir(), key=lambda one: (one.name == "start.js", one.name))
    return "\n".join(one.read_text("utf-8") for one in scripts if one.name.endswith(".js"))


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def document(body: str, scripts: Sequence[str], data: object, *, connect: str = "'none'") -> str:
    """The asset `body` with the assets `scripts`, which find `data` in the constant DATA."""
    style, script = _asset("style.css"), "\n".join(map(_asset, ["base.js", *scripts]))
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; img-src data:; "
        f"connect-src {connect}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    text = orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY).decode().replace("<", "\\u003c")
    return Template(_asset("frame.html")).substitute(
        policy=policy, style=style, body=_asset(body), data=text, script=script
    )


def replace_file(path: Path, data: bytes) -> None:
    """Whatever happens, the file is either as it was or whole."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and not path.is_file():  # a device or a pipe must stay one
        path.write_bytes(data)
        return
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
