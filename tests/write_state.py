"""Has a release write the states of format1/ or format2/: python tests/write_state.py RELEASE/bin/vbspider FOLDER"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

STATE = Path(sys.argv[2]).resolve()
sys.path.append(str(Path(__file__).resolve().parents[1] / "benchmarks"))

from network import Proxy  # noqa: E402
from newspaper import redis_server  # noqa: E402
from redis import Redis  # noqa: E402
from upgraded_shop import ORIGIN, pages  # noqa: E402

from conftest import Site  # isort: skip  # noqa: E402

proxy = Proxy({"shop.example": Site(pages())})
with tempfile.TemporaryDirectory() as folder, redis_server(folder) as address:
    command = [sys.argv[1], "crawl", f"{ORIGIN}/", "-s", "AUTOTHROTTLE_ENABLED=0"]
    sqlite = ["--state", STATE, "--summary", STATE / "summary.json", "-o", STATE / "items.jsonl"]
    for options in (sqlite, ["-s", f"VB_REDIS_URL={address}", "-o", "items.jsonl"]):
        subprocess.run(command + options, cwd=folder, env=os.environ | {"http_proxy": proxy.url}, check=True)
    server = Redis.from_url(address, decode_responses=True)
    read = {"string": server.get, "hash": server.hgetall}
    read["zset"] = lambda key: dict(server.zrange(key, 0, -1, withscores=True))
    keys = {key: [server.type(key), read[server.type(key)](key)] for key in sorted(server.keys())}
    (STATE / "redis.json").write_text(json.dumps(keys, indent=1) + "\n")
