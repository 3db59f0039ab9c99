"""A user's own spider with the add-on, run in a process of its own."""

import json
import os
import re

from conftest import CHECKOUT, Reply
from network import RESOLVER

SAMPLES = CHECKOUT / "sample_sites/scripted"
SPIDER = """
import scrapy, vbspider

class Own(scrapy.Spider):
    name = "own"

    async def start(self):
        for request in {requests!r}:
            yield scrapy.Request(**request, dont_filter=True)

    def parse(self, response):
        yield vbspider.Page(response, response.meta.get("type", "auto"), {{"tag": response.meta.get("tag")}})
"""
SETTINGS = RESOLVER | {
    "ADDONS": {"vbspider.Addon": 500},
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "LOG_LEVEL": "INFO",
    "VB_TIMEOUT": 120,  # on a busy machine
    "VB_WAIT": 20,
    "VB_TABS": 1,
    "VB_WORKERS": 1,
}
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")} | {
    "PYTHONPATH": os.pathsep.join([str(CHECKOUT / "tests"), str(CHECKOUT)])
}


def samples(*names):
    files = [path for name in names for path in (SAMPLES / name).rglob("*") if path.is_file()]
    kinds = {".mjs": {"Content-Type": "text/javascript"}}
    return {
        f"/{path.relative_to(SAMPLES)}": Reply(path.read_bytes(), 200, kinds.get(path.suffix, {})) for path in files
    }


def run_spider(run, folder, source, *arguments, **settings):
    """`source` is a spider's code, or the requests for one that yields a Page of each: URLs or Request arguments."""
    if not isinstance(source, str):
        source = SPIDER.format(requests=[{"url": one} if isinstance(one, str) else one for one in source])
    (folder / "own.py").write_text(source)
    pairs = (SETTINGS | settings).items()
    options = [f"-s{name}={value if isinstance(value, str) else json.dumps(value)}" for name, value in pairs]
    return run("scrapy", "runspider", "own.py", "-o", "-:jsonl", *arguments, *options, env=ENVIRONMENT)


def stat(outcome, name):
    found = re.search(rf"'{re.escape(name)}': (\d+)", outcome.err)
    return int(found[1]) if found else 0


def by_path(outcome):
    assert outcome.code == 0, outcome.err
    assert "Traceback" not in outcome.err or "robotstxt/exception_count" in outcome.err, outcome.err[-6000:]
    return {"/" + item["url"].split("/", 3)[3]: item for item in outcome.items}


def substance(item):
    return item | dict.fromkeys(("confidence", "fetched_at", "extra"))
