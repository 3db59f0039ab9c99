"""`vbspider train`, on sites written here."""

import json

from odd_site import TOPICS, odd_page, write_labels

from training_data.generate import generate
from vbspider.analysis import Options, analyse, trace
from vbspider.blocks.tree import build_tree
from vbspider.datasets.labels import read_labels
from vbspider.labelling.model import load_model
from vbspider.labelling.reading import Reading
from vbspider.labelling.text import squash
from vbspider.training.corrections import train_corrections
from vbspider.training.examples import examples
from vbspider.training.marked_comments import marked_comments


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


def label_codes(folder, page, codes):
    lines = []
    for number, code in enumerate(codes):
        (folder / f"{number}.html").write_text(page(number), "utf-8")
        line = {"url": f"https://shop.example/{number}", "page": f"{number}.html", "page_type": "product"}
        lines.append(json.dumps(line | {"labels": {"sku": code}}) + "\n")
    (folder / "labels.jsonl").write_text("".join(lines))


def test_three_pages_point_to_a_code_that_has_no_label(run, render, tmp_path):
    def shop(number):
        return f"""<!doctype html><title>Shop</title><h1>Oak {TOPICS[number]} model</h1>
        <p class=price>£{number + 20}.00</p><button>Add to basket</button>
        <div class=q7>Natural - K{number}81/3{number}</div><p>Made by hand, to last.</p>"""

    label_codes(tmp_path, shop, [f"K{number}81/3{number}" for number in range(3)])
    assert run("vbspider", "train", "labels.jsonl", "-o", "model", "--cache", "cache").code == 0
    snapshot = render(shop(5), "https://shop.example/5")
    codes = [analyse(snapshot, Options("product", model)).item.sku for model in (None, str(tmp_path / "model"))]
    assert codes == [None, "K581/35"]


def test_a_page_without_the_corrected_row_does_not_give_its_neighbour(render, tmp_path):
    def shop(number, has_code=True):
        rows = {"Weight": f"{number + 4}60 g", "Height": f"1{number} cm", "Lot": f"K{number}81 ash", "Wood": "Oak"}
        table = "".join(f"<tr><th>{name}<td>{value}" for name, value in rows.items() if has_code or name != "Lot")
        return f"""<!doctype html><title>Shop</title><h1>Oak {TOPICS[number]} model</h1>
        <p class=price>£{number + 20}.00</p><button>Add to basket</button><table>{table}</table>"""

    label_codes(tmp_path, shop, ["K081 ash", "K181 ash"])
    pages = enumerate(read_labels(tmp_path / "labels.jsonl"))
    taught = [one for number, page in pages for one in examples(page, render(shop(number), page.url), copies=False)]
    train_corrections(load_model(), taught).save(tmp_path / "model")
    options = Options("product", str(tmp_path / "model"))
    codes = [analyse(render(shop(5, has), "https://shop.example/5"), options).item.sku for has in (True, False)]
    assert codes == ["K581 ash", None]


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
