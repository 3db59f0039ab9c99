import json
import os
import re
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest
from conftest import Outcome
from network import RESOLVER, Proxy
from projects import samples, stat
from stories import headline, index, story

from vbspider.render.chromium.programs import candidates

CHECKOUT = Path(__file__).parents[2]


def call_in(folder, *command, **variables):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return Outcome(done.returncode, done.stdout, done.stderr)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The programs of an environment that has vbspider from a wheel."""
    tmp_path = tmp_path_factory.mktemp("wheel")

    def call(*command):
        return call_in(tmp_path, *command).out

    source = tmp_path / "source"
    shutil.copytree(CHECKOUT / "vbspider", source / "vbspider", ignore=shutil.ignore_patterns("__pycache__"))
    files = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    for path in filter(Path.is_file, CHECKOUT.iterdir()):
        shutil.copy(path, source)
    call(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", source)
    (wheel,) = (tmp_path / "dist").iterdir()
    assert files - set(zipfile.ZipFile(wheel).namelist()) == set()

    # The dependencies are borrowed, so that no index is needed. A borrowed folder's editable installs stay out.
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel)
    next((tmp_path / "env").glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(site.getsitepackages()[0])
    assert call(python, "-c", "import vbspider; print(vbspider.__file__)").startswith(str(tmp_path / "env"))
    return tmp_path / "env/bin"


def test_a_built_wheel_works_outside_the_checkout(installed, tmp_path, serve):
    def call(*command):
        return call_in(tmp_path, *command).out

    command = installed / "vbspider"
    (tmp_path / "page.html").write_text(story("Alby"))
    assert json.loads(call(command, "extract", "page.html"))["title"] == headline("Alby")
    served = serve({"/": index(["/b"] * 12), "/b": story("Brack")})
    assert json.loads(call(command, "crawl", served.url, "--type", "news"))["title"] == headline("Brack")


def test_the_guide_in_a_new_project(installed, tmp_path, serve):
    call_in(tmp_path, installed / "python", "-m", "scrapy", "startproject", "shop")
    project = tmp_path / "shop"
    guides = "".join((CHECKOUT / "docs" / name).read_text() for name in ("add-on.md", "playwright.md"))
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", guides, re.DOTALL):
        with (project / name).open("a" if name.endswith("settings.py") else "w") as file:
            file.write(f"\n{code}")
    shop, news = (serve({path[5:]: page for path, page in samples(name).items()}) for name in ("shop", "news"))
    news.pages["/robots.txt"] = "Sitemap: http://news.example/map.xml"
    news.pages["/map.xml"] = "<urlset>{}</urlset>".format(
        "".join(f"<url><loc>http://news.example/{path}</loc></url>" for path in ("body.html", "lock.json"))
    ).join(("<?xml version='1.0'?>", ""))
    # A style rule added by script is in the tab alone: the HTML that the tab gives would keep the text hidden.
    more = '<button class=more onclick="document.styleSheets[0].deleteRule(0)">More</button></article>'
    news.pages["/long.html"] = story("Longford", head="<style>p:nth-child(n+3) { display: none }</style>").replace(
        "</article>", more
    )
    news.pages["/login.html"] = "<form method=post action=/session><input name=user><button>Log in</button></form>"
    news.answer("/session", status=303, Location="/index.html", **{"Set-Cookie": "member=1"})
    news.pages["/members.html"] = lambda request: story("Kelby") if request.headers["Cookie"] == "member=1" else ""
    proxy = Proxy({"shop.example": shop, "news.example": news})
    launch = {"executable_path": candidates()[0], "proxy": {"server": proxy.url}}
    settings = RESOLVER | {"DOWNLOAD_DELAY": 0, "VB_TIMEOUT": 120, "VB_TABS": 1, "VB_WORKERS": 1}
    settings |= {
        "TELNETCONSOLE_ENABLED": 0,
        "REMOTE_CONTROL_ENABLED": 0,
        "PLAYWRIGHT_LAUNCH_OPTIONS": json.dumps(launch),
    }

    def scrapy(*arguments, **own):
        options = [f"-s{name}={value}" for name, value in (settings | own).items()]
        variables = {"http_proxy": proxy.url, "no_proxy": "", "PYTHONPATH": str(CHECKOUT / "tests")}
        return call_in(project, installed / "python", "-m", "scrapy", *arguments, *options, **variables)

    def crawl(spider):
        outcome = scrapy("crawl", spider, "-o", "-:jsonl", JOBDIR=f"jobs/{spider}")
        assert not stat(outcome, "log_count/ERROR") + stat(outcome, "scheduler/unserializable"), outcome.err
        return outcome

    try:
        prices, by_hand, stories, mapped, clicking = map(crawl, ["prices", "by_hand", "stories", "mapped", "clicking"])
        offers, delivery, unfolding, members = map(crawl, ["offers", "delivery", "unfolding", "members"])
        parsed = scrapy("parse", "--spider=prices", "--callback=parse_product", "http://shop.example/flask.html")
    finally:
        proxy.shutdown()
        proxy.server_close()

    for outcome in (prices, by_hand):
        assert outcome.items[0] == {"heading": "All products"}
        found = {item["sku"]: (item["price"], item["confidence"]["price"]) for item in outcome.items[1:]}
        assert found == {"LT-204": ("42.00", 1), "FL-110": ("24.50", 1), "BL-317": ("69.00", 1)}
    assert {item["sku"] for item in prices.items[1:] if item["extra"] == {"shop": 7, "bargain": True}} == {"FL-110"}
    assert len(stories.items) == stat(stories, "vb/rendered/scripted") == 4
    assert "last train" not in stories.out  # the comments are ignored
    assert ["basket of fruit" in item["content"] for item in mapped.items] == [True]
    assert (stat(mapped, "vb/rendered/static"), stat(mapped, "vb/dropped/not_html")) == (1, 1)
    assert "final design for Longford" in clicking.items[0]["content"]
    assert (stat(clicking, "vb/rendered/own_tab"), stat(clicking, "vb/browsers_started")) == (1, 0)
    assert news.paths.count("/long.html") == 2  # once for each of two spiders
    assert [(item["price"], len(item["notes"])) for item in offers.items] == [("24.50", 2), ("42.00", 2)]
    assert [item["extra"]["delivery"][:13] for item in delivery.items] == ["Free delivery"] * 2
    assert all(item["extra"]["words"] > 10 for item in delivery.items)
    assert "final design for Longford" in unfolding.items[0]["content"]
    assert [item["title"] for item in members.items] == [headline("Kelby")]
    assert "'price': Decimal('24.50')" in parsed.out
