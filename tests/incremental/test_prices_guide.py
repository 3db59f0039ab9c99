"""The commands of docs/prices.md give the items and the output that it shows."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from conftest import CHECKOUT, PATIENCE

from vbspider.spiders.samples import FolderServer

BLOCK = re.compile(r"```(\w+)\n(.*?)```", re.DOTALL)


def shows(shown, actual):
    """Whether `shown` is `actual` with some fields and records left out."""
    if isinstance(shown, dict):
        return all(name in actual and shows(value, actual[name]) for name, value in shown.items())
    if isinstance(shown, list) and shown and isinstance(shown[0], dict):
        return all(any(shows(record, other) for other in actual) for record in shown)
    return shown == actual


def test_the_guides_commands_give_what_it_shows(tmp_path, request):
    shutil.copy(CHECKOUT / "scrapy.cfg", tmp_path)
    (tmp_path / "sample_sites").symlink_to(CHECKOUT / "sample_sites")
    server = FolderServer(tmp_path / "watch/shops")
    request.addfinalizer(server.close)
    guide = (CHECKOUT / "docs/prices.md").read_text("utf-8").replace("http://127.0.0.1:8000/", server.url)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(CHECKOUT), "no_proxy": "127.0.0.1"}
    feeds = []
    for language, text in BLOCK.findall(guide):
        if language == "sh":
            options = {"cwd": tmp_path, "env": environment, "timeout": PATIENCE}
            done = subprocess.run(["sh", "-ec", text], capture_output=True, encoding="utf-8", **options)
            assert done.returncode == 0, done.stderr
            for name in re.findall(r" -O (\S+)", text):
                feeds.append([json.loads(line) for line in (tmp_path / name).read_text("utf-8").splitlines()])
        elif language == "json":
            for item in map(json.loads, re.split(r"\n(?=\{)", text)):
                assert shows([item], feeds[-1]), (item, feeds[-1])
        else:
            assert done.stdout == text
    assert [len(items) for items in feeds] == [4, 4, 2, 2]
    assert sum(bool(entry["price"]) for item in feeds[0] for entry in item["entries"]) == 16
