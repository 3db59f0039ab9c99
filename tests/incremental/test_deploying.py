"""A real Redis and a real scrapyd."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import nightly
from conftest import CHECKOUT, PATIENCE, Reply
from newspaper import Newspaper, free_port, is_listening, read_items, redis_server, wait_until


def test_a_killed_workers_pages_are_not_lost(tmp_path):
    assert "all 150" in nightly.workers(tmp_path, 150)


def test_redis_keeps_the_newest_first(serve, crawl, tmp_path):
    paths = [f"/news/{name}" for name in ("m", "zz", "a", "k-long-name", "b", "y")]
    site = serve(dict.fromkeys(paths, Reply(status=403)))
    rows = (
        f"<url><loc>{site.url}{path}</loc><lastmod>2025-03-{20 - n}</lastmod></url>" for n, path in enumerate(paths)
    )
    site.pages["/sitemap.xml"] = f"<urlset>{''.join(sorted(rows))}</urlset>"
    with redis_server(tmp_path) as redis:
        settings = ["-s", f"VB_REDIS_URL={redis}", "-s", "CONCURRENT_REQUESTS=1"]
        crawl("news_vb", "-a", f"start={site.url}/sitemap.xml", *settings)
    assert [path for path in site.paths if path in paths] == paths


def test_a_redis_that_is_down_is_named_without_its_password(crawl):
    outcome = crawl("news_vb", "-s", f"VB_REDIS_URL=redis://:s3cret@127.0.0.1:{free_port()}")
    assert outcome.code == 1
    assert "cannot use the Redis of VB_REDIS_URL" in outcome.err
    assert "s3cret" not in outcome.err
    assert "Traceback" not in outcome.err


def build_egg(folder):
    """As scrapyd-deploy does, from a copy so that the checkout stays clean."""
    shutil.copytree(CHECKOUT / "vbspider", folder / "vbspider", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.py", "pyproject.toml", "LICENSE", "README.md"):
        if (CHECKOUT / name).exists():
            shutil.copy(CHECKOUT / name, folder)
    subprocess.run([sys.executable, "setup.py", "-q", "bdist_egg"], cwd=folder, check=True, capture_output=True)
    return next(folder.glob("dist/*.egg")).read_bytes()


def test_scrapyd_runs_the_egg(tmp_path):
    port, egg = free_port(), build_egg(tmp_path / "build")
    (tmp_path / "scrapyd.conf").write_text(f"[scrapyd]\nbind_address=127.0.0.1\nhttp_port={port}\npoll_interval=0.2\n")

    def call(name, data=None, headers=()):
        with urlopen(Request(f"http://127.0.0.1:{port}/{name}", data, dict(headers)), timeout=PATIENCE) as answer:
            result = json.load(answer)
        assert result["status"] == "ok", result
        return result

    command = [Path(sys.executable).with_name("scrapyd"), "--pidfile="]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as scrapyd, Newspaper(3) as site:
        try:
            wait_until(lambda: is_listening(port))
            part = b'--vb-part\r\nContent-Disposition: form-data; name="egg"; filename="a.egg"\r\n\r\n'
            kind = {"Content-Type": "multipart/form-data; boundary=vb-part"}
            added = call("addversion.json?project=vbspider&version=1", part + egg + b"\r\n--vb-part--\r\n", kind)
            assert added["spiders"] == 6
            feeds = json.dumps({f"{tmp_path}/items/%(time)s.jsonl": {}})
            settings = [f"VB_STATE_DIR={tmp_path}", f"FEEDS={feeds}", "AUTOTHROTTLE_ENABLED=0"]
            job = {"project": "vbspider", "spider": "news_vb", "start": f"{site.url}/", "setting": settings}
            call("schedule.json", urlencode(job, doseq=True).encode())
            wait_until(lambda: call("listjobs.json?project=vbspider")["finished"])
        finally:
            scrapyd.terminate()
        log = next(tmp_path.glob("logs/vbspider/news_vb/*.log")).read_text()
        assert {item["url"] for item in read_items(tmp_path.glob("items/*"))} == site.addresses, log
