"""`vbspider train`, on sites written here."""

import json
import shutil
from importlib.resources import files

import numpy as np
import pytest

from training_data.generate import generate
from vbspider.analysis import Options, analyse, trace
from vbspider.blocks.tree import build_tree
from vbspider.datasets.align import align
from vbspider.datasets.labels import read_labels
from vbspider.errors import InputError, ModelError
from vbspider.labelling.model import load_model
from vbspider.labelling.reading import Reading
from vbspider.labelling.text import squash
from vbspider.training.corrections import train_corrections
from vbspider.training.examples import examples
from vbspider.training.marked_comments import marked_comments

TOPICS = ["bridge", "ferry", "library", "orchard", "market", "harbour", "school", "railway"]
WRITERS = ["k.moss", "r.adey", "p.voss", "j.hale", "t.finch", "m.crane", "s.wren", "d.lowe"]


def odd_page(number):
    """A site that misleads: its h1 is a slogan, its byline a sponsor, and a notice is set like the text."""
    topic = TOPICS[number]
    body = [
        f"The {topic} committee met on Monday and agreed to spend part of the reserve on long overdue repairs.",
        f"Members heard that the {topic} had been patched {number + 2} times, and that no more patching would hold.",
        f"Work on the {topic} should start in spring, if the county gives its consent before the end of the year.",
    ]
    html = f"""<!doctype html><title>Parish Notes</title><h1>News from the heart of the valley</h1>
    <p class=byline>By Valley Insurance</p><div class=q1>Repairs agreed for the {topic}</div>
    <p><time>{number + 10} April 2025</time></p><div class=text>{"".join(f"<p>{line}</p>" for line in body)}
    <p class=q4>The parish council meets in the hall on the first Monday of each month, and everyone is welcome.</p>
    </div><ul>{"<li><a href=/x>More notes</a>" * 9}</ul>
    <div class=q2>{WRITERS[number]}</div><div class=q3>{number + 1} March 2025</div>"""
    labels = {
        "title": f"Repairs agreed for the {topic}",
        "authors": [WRITERS[number]],
        "publication_date": [f"2025-03-{number + 1:02}"],
        "content": "\n".join(body),
    }
    return html, labels


def write_labels(folder, numbers, **changes):
    lines = []
    for number in numbers:
        html, labels = odd_page(number)
        (folder / f"{number}.html").write_text(html)
        url = f"https://parish.example/{number}"
        lines.append({"url": url, "page": f"{number}.html", "page_type": "news", "labels": labels | changes})
    (folder / "labels.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return folder / "labels.jsonl"


def test_three_pages_teach_a_site_and_leave_other_sites_alone(run, render, tmp_path):
    done = run("vbspider", "train", write_labels(tmp_path, range(3)), "-o", "model", "--cache", "cache")
    assert done.code == 0, done.err
    assert "Not found" not in done.err

    def fields(number, model, site="parish.example"):
        item = analyse(render(odd_page(number)[0], f"https://{site}/{number}"), Options("auto", model)).item
        values = {name: getattr(item, name, None) for name in ("title", "authors", "content")}
        return values | {"publication_date": [getattr(item, "publication_date", None)]}

    model = str(tmp_path / "model")
    for number in range(3, 8):
        assert fields(number, None) != odd_page(number)[1]
        assert fields(number, model) == odd_page(number)[1]
    assert fields(4, model, "other.example") == fields(4, None, "other.example")


def test_three_pages_point_to_a_code_that_has_no_label(run, render, tmp_path):
    def shop(number):
        return f"""<!doctype html><title>Shop</title><h1>Oak {TOPICS[number]} model</h1>
        <p class=price>£{number + 20}.00</p><button>Add to basket</button>
        <div class=q7>Natural - K{number}81/3{number}</div><p>Made by hand, to last.</p>"""

    lines = []
    for number in range(3):
        (tmp_path / f"{number}.html").write_text(shop(number), "utf-8")
        line = {"url": f"https://shop.example/{number}", "page": f"{number}.html", "page_type": "product"}
        lines.append(json.dumps(line | {"labels": {"sku": f"K{number}81/3{number}"}}) + "\n")
    (tmp_path / "labels.jsonl").write_text("".join(lines))
    assert run("vbspider", "train", "labels.jsonl", "-o", "model", "--cache", "cache").code == 0
    snapshot = render(shop(5), "https://shop.example/5")
    codes = [analyse(snapshot, Options("product", model)).item.sku for model in (None, str(tmp_path / "model"))]
    assert codes == [None, "K581/35"]


def test_a_title_taught_with_its_sites_name_still_has_its_headline(render, tmp_path):
    def page(number):
        html, labels = odd_page(number)
        heading = f"<title>{labels['title']} on Parish Notes</title><h1>{labels['title']}</h1>"
        return heading + html[html.index("<p><time>") :], f"{labels['title']} on Parish Notes"

    pages = read_labels(write_labels(tmp_path, range(3)))
    taught = []
    for number, one in enumerate(pages):
        html, one.labels["title"] = page(number)
        taught += examples(one, render(html, one.url), copies=False)
    train_corrections(load_model(), taught).save(tmp_path / "model")
    html, title = page(5)
    traced = trace(render(html, "https://parish.example/5"), Options("news", str(tmp_path / "model")))
    assert (traced.analysis.item.title, traced.reading.headline) == (title, 0)


def test_a_blog_engines_markup_labels_its_comments(render):
    def marked(html):
        snapshot = render(f"<p>The article</p>{html}")
        return marked_comments(Reading(build_tree(snapshot), snapshot.url, snapshot.fetched_at))

    def comment(name, text, replies=""):
        head = f"<div><b class=fn>{name}</b> says: <time datetime=2025-03-02>Sunday</time></div>"
        return f"<li class=comment>{head}<div class=comment-content><p>{text}</div><p>Reply<ol>{replies}</ol></li>"

    assert marked(comment("Ann", "Why?", comment("Bo", "Rot."))) == [
        {"content": text, "author": name, "publication_date": ["2025-03-02"]}
        for name, text in (("Ann", "Why?"), ("Bo", "Rot."))
    ]
    assert marked("<div class=comment-respond>Leave a reply</div>") == []
    assert marked("<div class=comment>Unsigned</div>") is None
    assert marked("") is None


def test_a_label_that_is_not_on_its_page_is_named(run, tmp_path):
    labels = write_labels(tmp_path, [0], authors=["Nobody Here"])
    done = run("vbspider", "train", labels, "-o", "model", "--cache", "cache")
    assert done.code == 0
    assert "Not found on its page: authors ['Nobody Here'] in" in done.err and "0.html" in done.err


def test_a_folder_that_is_no_model_is_not_written_to(run, tmp_path):
    done = run("vbspider", "train", write_labels(tmp_path, [0]), "-o", tmp_path)
    assert done.code == 1 and "not a model folder" in done.err


def test_a_model_from_scratch_is_native_files_that_read_unseen_sites(run, render, tmp_path):
    generate(tmp_path / "pages")
    path = tmp_path / "pages" / "labels.jsonl"
    lines = path.read_text().splitlines()
    unseen = [page for page in read_labels(path) if page.page_type == "product"][-1]
    path.write_text("\n".join(line for line in lines[::5] if unseen.site not in line))
    done = run("vbspider", "train", path, "--from-scratch", "-o", "model", "--cache", "cache")
    assert done.code == 0, done.err
    assert {file.name.partition(".")[2] for file in (tmp_path / "model").iterdir()} == {
        "json",
        "crfsuite",
        "trees.txt.gz",
        "words.json.gz",
    }
    item = analyse(render(unseen.path.read_text(), unseen.url), Options("product", str(tmp_path / "model"))).item
    assert squash(item.name) == squash(unseen.labels["title"])
    assert item.model_version != load_model().version


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("news.crfsuite", lambda data: data[:-5], "news.crfsuite is damaged"),
        ("manifest.json", lambda data: data[:50], "manifest.json is damaged"),
        ("manifest.json", lambda data: data.replace(b'"format": 1', b'"format": 99'), "later release"),
    ],
)
def test_a_damaged_or_too_new_model_is_refused_by_name(tmp_path, name, change, message):
    folder = shutil.copytree(files("vbspider") / "models", tmp_path / "model")
    (folder / name).write_bytes(change((folder / name).read_bytes()))
    with pytest.raises(ModelError, match=message):
        load_model(str(folder))


def test_the_shipped_models_are_small():
    assert sum(file.stat().st_size for file in (files("vbspider") / "models").rglob("*")) < 15e6


@pytest.mark.parametrize(
    "save",
    [
        lambda text: ("\ufeff" + text).encode(),
        lambda text: ("\r\n" + text.replace("\n", "\r\n\r\n")).encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("gbk"),
        lambda text: text.replace('"labels"', '"Labels"').replace('"news"', '"News"').encode(),
    ],
)
def test_label_files_read_the_same_as_people_save_them(tmp_path, save):
    path = write_labels(tmp_path, range(2), title="老码头大桥下月封闭维修，过往车辆需绕行滨海路")
    clean = [(page.url, page.page_type, page.labels) for page in read_labels(path)]
    path.write_bytes(
        save("".join(json.dumps(json.loads(line), ensure_ascii=False) + "\n" for line in path.read_text().splitlines()))
    )
    assert [(page.url, page.page_type, page.labels) for page in read_labels(path)] == clean


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{oops", "line 1 is not JSON"),
        ('{"url": "u", "page": "gone.html", "labels": {}}', "gone.html, which does not exist"),
        ('{"url": "u", "page": "labels.jsonl", "page_type": "recipe", "labels": {}}', "must be one of news"),
        ("", "no labelled pages"),
    ],
)
def test_a_bad_label_file_is_refused_with_its_cause(tmp_path, line, message):
    (tmp_path / "labels.jsonl").write_text(line)
    with pytest.raises(InputError, match=message):
        read_labels(tmp_path / "labels.jsonl")


def test_alignment_takes_short_lines_in_order_and_a_repeat_once():
    long = "A paragraph that is long enough not to be matched by chance at all."
    passages = ["Costs", "Home", long, "Costs", "Yes", "Share", long]
    targets = align(list(map(squash, passages)), [True] * 7, f"{long}\nCosts\nYes")
    np.testing.assert_array_equal(targets, [0, 0, 1, 1, 1, 0, np.nan])
