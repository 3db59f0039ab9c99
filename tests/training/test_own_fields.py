"""Fields and types of a user's own, from labelled pages to items."""

import csv
import json
import shutil
from dataclasses import asdict
from urllib.parse import urljoin

import pytest
from conftest import CHECKOUT
from courses import about_page, course, index_page, write_courses
from guides import follow_guide
from odd_site import odd_page

from vbspider import Extractor, ProductItem
from vbspider.analysis import Options, analyse, trace
from vbspider.cli import main
from vbspider.errors import InputError
from vbspider.schema.serialise import json_line

SITE = "https://college.example"


def train(labels, *options):
    folder = labels.parent
    assert main(["train", str(labels), "-o", str(folder / "model"), "--cache", str(folder / "cache"), *options]) == 0
    return str(folder / "model")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    pages = [(f"{SITE}/courses/{number}", course(number)) for number in range(3)]
    return train(write_courses(tmp_path_factory.mktemp("college"), pages))


def differences(item, labels):
    got = json.loads(json_line(item))
    wanted = labels | {name: urljoin(item.url, labels[name]) for name in ("brochure", "photo") if name in labels}
    return {name: (value, got[name]) for name, value in wanted.items() if got[name] != value}


def test_three_pages_teach_a_field_of_every_kind(model, render):
    for number in range(3, 9):
        html, labels = course(number)
        item = analyse(render(html, f"{SITE}/courses/{number}"), Options("auto", model)).item
        assert item.page_type == "course"
        assert differences(item, labels) == {}
        assert all(item.confidence[name] >= 0.4 for name in labels)


@pytest.mark.parametrize("name", ["tutor", "fee", "places", "starts"])
def test_a_page_that_lacks_a_field_gives_null_though_no_labelled_page_lacked_it(model, render, name):
    html, labels = course(5, without=[name])
    item = analyse(render(html, f"{SITE}/courses/5"), Options("auto", model)).item
    assert differences(item, labels) == {}
    assert name not in item.confidence


def test_the_sites_other_pages_and_other_sites_are_as_they_were(model, render):
    pages = {
        f"{SITE}/about": about_page(),
        f"{SITE}/courses": index_page(range(6)),
        "https://b.example/": odd_page(1)[0],
    }
    for url, html in pages.items():
        taught, shipped = (asdict(analyse(render(html, url), Options("auto", one)).item) for one in (model, None))
        for item in (taught, shipped):
            del item["model_version"], item["confidence"]["page_type"]
        assert taught == shipped


def test_a_trace_says_where_a_value_stands_and_why(model, render):
    html, labels = course(4)
    traced = trace(render(html, f"{SITE}/courses/4"), Options("course", model))
    assert [one.text for one in traced.sources["tutor"]] == [labels["tutor"]]
    assert "label=tutor" in dict(traced.taught["tutor"][0].reasons)


def test_many_sites_teach_sites_that_were_never_seen(render, tmp_path):
    schema = '[course]\ntutor = "text"\nfee = "money"\ntopics = "list"\n'
    model = train(write_courses(tmp_path, [(f"https://c{n}.example/{n}", course(n, n)) for n in range(10)], schema))
    for site in (20, 21, 22):
        html, labels = course(site, site)
        item = analyse(render(html, f"https://c{site}.example/x"), Options("auto", model)).item
        assert item.page_type == "course"
        assert differences(item, {name: labels[name] for name in ("title", "tutor", "fee", "topics")}) == {}
    assert analyse(render(about_page(), "https://c20.example/about"), Options("auto", model)).detected != "course"


def shop_page(number):
    declared = {"@type": "Product", "name": f"Lamp {number}", "offers": {"seller": {"name": f"Depot {number}"}}}
    return f"""<!doctype html><meta charset=utf-8><title>台灯</title>
    <script type="application/ld+json">{json.dumps(declared)}</script><h1>Lamp {number}</h1>
    <p class=price>¥{number + 20}.00</p><button>加入购物车</button>
    <p>本商品由{["杭州", "乌鲁木齐", "深圳", "石家庄", "苏州"][number]}仓库发货</p>"""


def test_a_built_in_type_gains_fields_in_that_models_extractor_alone(extractor, tmp_path):
    lines = []
    for number, city in enumerate(["杭州", "乌鲁木齐", "深圳"]):
        (tmp_path / f"{number}.html").write_text(shop_page(number), "utf-8")
        labels = {"seller": f"Depot {number}", "发货地": city}
        lines.append(json.dumps({"url": f"https://shop.example/{number}", "page": f"{number}.html", "labels": labels}))
    (tmp_path / "labels.jsonl").write_text("\n".join(lines))
    (tmp_path / "own.toml").write_text('[product]\nseller = "text"\n发货地 = "text"\n[flat]\n', "utf-8")
    model = train(tmp_path / "labels.jsonl", "--schema", str(tmp_path / "own.toml"))
    with Extractor(model_dir=model, workers=1, schema_org=True) as taught:
        item = taught.extract(shop_page(3), "https://shop.example/3", page_type="product")
        plain = extractor.extract(shop_page(3), "https://shop.example/3", page_type="product")
        with pytest.raises(InputError, match="'flat' is not a page type"):
            extractor.extract(shop_page(3), page_type="flat")
    assert isinstance(item, ProductItem)
    assert (item.seller, item.发货地, item.name) == ("Depot 3", "石家庄", plain.name)
    assert item.schema_org["offers"] == {"seller": {"name": "Depot 3"}}
    assert type(plain) is ProductItem and plain.schema_org is None


def test_a_crawl_exports_watches_and_overrides_own_fields(model, run, serve, tmp_path):
    """The site is known by its look, although it is served at another address."""
    pages = {f"/courses/{number}": course(number)[0] for number in range(3, 7)}
    site = serve(pages | {"/": index_page(range(3, 5)), "/courses": index_page(range(3, 7)), "/about": about_page()})
    overrides = json.dumps({"127.0.0.1": {"town": "h1"}})
    settings = [
        "AUTOTHROTTLE_ENABLED=0",
        "VB_RENDER=static",
        "VB_WORKERS=1",
        "VB_WATCH=fee",
        f"VB_OVERRIDES={overrides}",
    ]
    command = ["crawl", site.url, "--model", model, "--type", "course", "--state", "state"]
    command += [part for setting in settings for part in ("-s", setting)]
    done = run("vbspider", *command, "-o", "items.csv")
    assert done.code == 0, done.err
    with (tmp_path / "items.csv").open(encoding="utf-8", newline="") as file:
        rows = {row["url"].removeprefix(site.url): row for row in csv.DictReader(file)}
    assert rows.keys() == pages.keys()
    labels = course(4)[1]
    assert (rows["/courses/4"]["fee"], rows["/courses/4"]["town"]) == (labels["fee"], labels["title"])

    site.pages["/courses/4"] = course(4)[0].replace(labels["fee"], "1234.00")
    site.pages["/courses/5"] = course(5)[0].replace(course(5)[1]["tutor"], "Lee Newman")
    [changed] = run("vbspider", *command).items
    assert (changed["change"], changed["fee"]) == ("changed", "1234.00")
    assert "fee" in changed["changed_fields"]


def test_labels_that_teach_nothing_are_named_with_their_lines(tmp_path, capsys, caplog):
    html, labels = course(0)
    path = write_courses(tmp_path, [(f"{SITE}/0", (html, labels))], '[course]\ntutor = "text"\nstarts = "date"\n')
    line = json.loads(path.read_text())
    (tmp_path / "news.html").write_text(odd_page(0)[0])
    news = {"url": "https://b.example/", "page": "news.html", "page_type": "news", "labels": {"source": "Reuters"}}
    line["labels"] = {"tutor": "Nobody Here", "starts": "next spring", "tutro": "Ann"}
    path.write_text(f"{json.dumps(line)}\n{json.dumps(news)}\n")
    train(path)
    said = capsys.readouterr().err + caplog.text
    assert "line 1: \"starts\" is 'next spring', which cannot be read" in said
    assert "Not found on its page: tutor ['Nobody Here']" in said
    assert "line 1): it is no field of course pages: did you mean tutor?" in said
    assert "Not used: source 'Reuters'" in said
    assert "No page taught course.starts" in said


def test_training_again_on_a_model_keeps_its_other_fields(model, render, tmp_path):
    pages = [(f"https://other.example/{number}", course(number, 1)) for number in range(3)]
    again = train(write_courses(tmp_path, pages, '[course]\nfee = "money"\n'), "--model", model)
    html, labels = course(6)
    assert differences(analyse(render(html, f"{SITE}/courses/6"), Options("auto", again)).item, labels) == {}
    html, labels = course(6, 1)
    assert str(analyse(render(html, "https://other.example/6"), Options("auto", again)).item.fee) == labels["fee"]


def test_the_guide(tmp_path):
    shutil.copytree(CHECKOUT / "sample_sites" / "shop_zh", tmp_path / "sites" / "shop_zh")
    [items] = follow_guide("own-fields.md", tmp_path)
    assert sorted(item["points"] for item in items if item["points"]) == [5, 8, 129, 399, 1200]
