"""What three labelled pages mend on a site's other pages."""

import json

import pytest
from gazette import headline, story
from odd_site import TOPICS, WRITERS, odd_page

from vbspider.analysis import Options, analyse
from vbspider.datasets.labels import read_labels
from vbspider.labelling.model import load_model
from vbspider.profiles.review import review
from vbspider.training.corrections import train_corrections
from vbspider.training.examples import examples
from vbspider.training.teaching import NOT_MENDED, unused_labels

SITE = "https://site.example/things"
SALE = "<p class=price>£{}.00</p><button>Add to basket</button>"


@pytest.fixture
def teach(render, tmp_path):
    """teach(page_type, [(html, labels), ...]) gives read(html), which has the model and what `train` would name."""

    def taught(page_type, pages):
        lines = []
        for number, (html, labels) in enumerate(pages):
            (tmp_path / f"{number}.html").write_text(html, "utf-8")
            lines.append(
                {"url": f"{SITE}/{number}", "page": f"{number}.html", "page_type": page_type, "labels": labels}
            )
        (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, lines)))
        labelled = zip(read_labels(tmp_path / "labels.jsonl"), pages, strict=True)
        own = [one for page, (html, _) in labelled for one in examples(page, render(html, page.url), copies=False)]
        (model := train_corrections(load_model(), own)).save(tmp_path / "model")

        def read(html, model=str(tmp_path / "model"), page_type=page_type):
            return analyse(render(html, f"{SITE}/9"), Options(page_type, model)).item

        read.model = str(tmp_path / "model")
        read.unused = [unused for one in own for unused in unused_labels(model, one)]
        return read

    return taught


def test_a_hidden_copy_of_a_value_is_not_learnt(teach):
    def shop(number, hidden):
        return f"""<h1>Oak {TOPICS[number]} model</h1>{SALE.format(number + 20)}
        <p class=sku hidden>SKU: {hidden}</p><div class=q7>Natural - K{number}81/3</div>"""

    read = teach("product", [(shop(n, f"K{n}81/3" if n else "A4410"), {"sku": f"K{n}81/3"}) for n in range(3)])
    assert read(shop(5, "B7720"), None).sku == "B7720"
    assert read(shop(5, "B7720")).sku == "K581/3"


def described(number, extra=""):
    lines = [f"A model of the old {TOPICS[number]}, cut from oak.", f"It stands {number + 10} cm high."]
    html = f"""<h1>Oak {TOPICS[number]} model</h1>{SALE.format(number + 20)}<div class=description>
    <p>We pack every order by hand, and send it within three days. Returns are free for a month after that.</div>
    <div class=q8><p>{lines[0]}{extra}<p>{lines[1]}<p class=q9>Ask us about this model</div>"""
    return html, {"description": "\n".join(lines)}


def test_a_description_is_the_labelled_box_with_markup_that_no_labelled_page_had(teach):
    read = teach("product", [described(number) for number in range(3)])
    html, labels = described(5, "<ul><li>Waxed by hand</ul>")
    assert read(html).description == labels["description"].replace("\n", "\nWaxed by hand\n")
    assert read.unused == []


def test_a_text_that_is_not_mended_is_named(teach):
    pages = [odd_page(number) for number in range(3)]
    pages[2][1]["content"] = pages[2][1]["content"].partition(" and agreed")[0] + "\n" + pages[2][1]["content"][-95:]
    [unused] = teach("news", pages).unused
    assert (unused.page.url, unused.name, unused.outcome) == (f"{SITE}/2", "content", NOT_MENDED)


def thread(number):
    posts = [
        {"author": WRITERS[(number + turn) % 8], "content": text}
        for turn, text in enumerate([f"Is the {TOPICS[number]} open?", f"https://town.example/{TOPICS[number]}"])
    ]
    motto = "I have lived in this valley for forty years, and have never once regretted it."
    texts = [posts[0]["content"], f"<a href={posts[1]['content']}>{posts[1]['content']}</a>"]
    boxes = "".join(
        f"<div class=qa><div class=qb>{post['author']}</div><div class=qc>{text}</div><p class=text>{motto}</div>"
        for post, text in zip(posts, texts, strict=True)
    )
    return f"<h1>About the {TOPICS[number]}</h1>{boxes}", {"posts": posts}


def test_posts_and_the_page_type_follow_the_labels(teach):
    read = teach("thread", [thread(number) for number in range(3)])
    html, labels = thread(5)
    assert read(html, None, "auto").page_type != "thread"
    item = read(html, page_type="auto")
    assert [{"author": post.author, "content": post.content} for post in item.posts] == labels["posts"]
    assert read(odd_page(5)[0], page_type="auto").page_type == read(odd_page(5)[0], None, "auto").page_type


def test_a_page_labelled_as_other_does_not_take_the_articles_with_it(teach, render):
    read = teach("other", [(story(0), {})])
    assert analyse(render(story(0), f"{SITE}/0"), Options("auto", read.model)).detected == "other"
    assert read(story(5), page_type="auto").page_type == "news"


def test_a_listings_entries_follow_the_labels(teach):
    def listing(number):
        cards = "".join(
            f"<li class=product><a href=/p/{one}><img src=/{one}.jpg width=200 height=200></a>"
            f"<h2><a href=/p/{one}>Oak {one} model</a></h2><p class=price>£{number + 20}.00"
            for one in TOPICS
        )
        entries = [{"url": f"https://site.example/n/{number}{one}", "name": f"News of the {one}"} for one in TOPICS[:4]]
        notes = "".join(f"<li class=note><a href={one['url']}>{one['name']}</a><p>Read on." for one in entries)
        return f"<h1>Page {number}</h1><ul class=products>{cards}</ul><ul class=notes>{notes}</ul>", {
            "entries": entries
        }

    read = teach("listing", [listing(number) for number in range(3)])
    html, labels = listing(5)
    assert len(read(html, None).entries) != len(labels["entries"])
    assert [{"url": one.url, "name": one.name} for one in read(html).entries] == labels["entries"]


def test_labelled_dates_settle_the_order_of_day_and_month(teach):
    def dated(number):
        html = odd_page(number)[0].replace(f"{number + 10} April 2025", f"0{number + 1}/11/2025")
        return html.replace("<title>", "<html lang=en-US><title>"), {"publication_date": f"2025-11-0{number + 1}"}

    assert teach("news", [dated(number) for number in range(3)])(dated(5)[0]).publication_date == "2025-11-06"


def test_labels_win_over_what_a_crawl_learns(teach, render):
    """The user wants the heading that all pages share, which a crawl takes for the name of their section."""

    def crawled(model):
        snapshots = [render(story(number), f"{SITE}/{number}") for number in range(10)]
        sample = [analyse(one, Options("news", model, profile=b"")).site.summary for one in snapshots]
        profile, _ = review(b"", sample, load_model(model).version)
        return analyse(snapshots[5], Options("news", model, profile=profile)).item.title

    read = teach("news", [(story(number), {"title": "Town and Harbour News"}) for number in range(3)])
    assert (crawled(None), crawled(read.model)) == (headline(5), "Town and Harbour News")
