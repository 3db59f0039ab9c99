"""Runs a guide's fenced blocks in order, as a reader would, and checks them against what the guide shows.

`sh` is run. `python` is added to the file that its first line names. `json` shows shortened items of the last command,
`text` its whole output, and `markdown` a part of its output. Indented blocks are left to the reader."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from conftest import CHECKOUT, PATIENCE

from vbspider.spiders.samples import FolderServer

BLOCK = re.compile(r"^(`{3,})(\w+)\n(.*?)^\1$", re.DOTALL | re.MULTILINE)
FEED = re.compile(r" -[oO] (\S+\.jsonl)")
ADDRESS = "http://127.0.0.1:8000/"  # where the guides have the reader serve the sample sites
ENVIRONMENT = os.environ | {
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    "PYTHONPATH": str(CHECKOUT),
    "no_proxy": "127.0.0.1",
}


def shows(shown, actual):
    """Whether `shown` is `actual` with some fields and records left out."""
    if isinstance(shown, dict):
        return isinstance(actual, dict) and all(
            name in actual and shows(value, actual[name]) for name, value in shown.items()
        )
    if isinstance(shown, list) and shown and isinstance(shown[0], dict):
        return all(any(shows(record, other) for other in actual) for record in shown)
    return shown == actual


def follow_guide(name, folder, environment=ENVIRONMENT):
    """The items of each feed that docs/NAME writes, when it is followed in a folder with the sample `sites`."""
    server = FolderServer(folder / "sites")
    try:
        return _follow((CHECKOUT / "docs" / name).read_text("utf-8").replace(ADDRESS, server.url), folder, environment)
    finally:
        server.close()


def _follow(guide, folder, environment):
    feeds, output = [], ""
    for _, language, text in BLOCK.findall(guide):
        if language == "sh":
            options = {"cwd": folder, "env": environment, "timeout": PATIENCE}
            done = subprocess.run(["sh", "-ec", text], capture_output=True, encoding="utf-8", **options)
            assert done.returncode == 0, done.stderr
            assert "Traceback" not in done.stderr, done.stderr[-6000:]
            output, written = done.stdout, [(folder / name).read_text("utf-8") for name in FEED.findall(text)]
            feeds += map(_items, written)
            latest = written[-1] if written else output
        elif language == "python":
            with (folder / text.partition("\n")[0].removeprefix("# ")).open("a", encoding="utf-8") as file:
                file.write(text)
        elif language == "json":
            for item in map(json.loads, re.split(r"\n(?=\{)", text)):
                assert shows([item], _items(latest)), (item, latest)
        elif language == "markdown":
            assert text in output
        else:
            assert output == text
    return feeds


def _items(lines):
    return [json.loads(line) for line in lines.split("\n") if line]
