"""The manuals of manuals.toml: unpacking their packages, and the seeded sample of their pages."""

from __future__ import annotations

import re
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from parsel import Selector

from benchmarks.documentation.scoring import Text, read_html
from vbspider.fetch.decoding import decode

PLAN = tomllib.loads(Path(__file__).with_name("manuals.toml").read_text(encoding="utf-8"))
LEAST_WORDS = 50  # in the main element, which leaves out redirects and stubs


class Page(NamedTuple):
    generator: str
    path: Path
    truth: Text


def unpack(split: str, root: Path) -> None:
    """Download the packages that `root` lacks, and unpack them there. Nothing is installed on the system."""
    wanted = [*PLAN["themes"], *(manual["package"] for manual in PLAN[split])]
    root.mkdir(parents=True, exist_ok=True)
    for package in wanted:
        if not (done := root / f"{package}.unpacked").exists():
            with tempfile.TemporaryDirectory() as folder:
                subprocess.run(["apt-get", "-qq", "download", package], cwd=folder, check=True)
                subprocess.run(["dpkg", "-x", next(Path(folder).glob("*.deb")), root], check=True)
            done.touch()


def sample(split: str, root: Path) -> Iterator[Page]:
    for manual in PLAN[split]:
        folder, wanted = root / "usr/share" / manual["folder"], manual["pages"]
        names = sorted(f"/{path.relative_to(folder)}" for path in folder.rglob("*.html") if not path.is_symlink())
        names = [name for name in names if not re.search(PLAN["skipped"], name)]
        for name in Random(manual["package"]).sample(names, len(names)):
            path = folder / name[1:]
            truth = read_html(one.root for one in Selector(decode(path.read_bytes()), type="html").css(manual["main"]))
            if len(truth.words) >= LEAST_WORDS:
                yield Page(manual["generator"], path, truth)
                if not (wanted := wanted - 1):
                    break
