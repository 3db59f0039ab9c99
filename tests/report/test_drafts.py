"""What a click, a drag or typed text makes of a page's labels."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vbspider.analysis import Options, trace
from vbspider.errors import InputError
from vbspider.report.label import addresses
from vbspider.report.label.draft import Draft, PageState
from vbspider.report.label.entries import box_text, entries_of, read_typed
from vbspider.report.label.panel import describe_draft
from vbspider.report.label.selection import Selection
from vbspider.schema.own import OWN_KINDS
from vbspider.schema.own_file import parse_schema

SCHEMA = parse_schema("[job]\n" + "".join(f'my_{kind} = "{kind}"\n' for kind in OWN_KINDS) + 'place = "text"', "")
NAMES = ["ann", "bo_w", "cy", "dee"]
SAID = ["The chain creaks on every hill, and I have oiled it twice.", "Thanks!", "Try the pedals", "It was the saddle."]
THREADS = {
    "records": "<div class=post><div class=head>{name}</div><div class=text><p>{text}</div></div>",
    "unstyled": "<div><p>{name}<p>1 May 2025<p>{text}</div>",
    "flat": "<h4>{name}</h4><p>{text}",
    "signed below": "<div class=post><p>{text}</p><div class=foot>{name}</div></div>",
    "table": "<table><tr><td class=who>{name}<td><div class=when>1 May 2025</div><div class=text>{text}</div></table>",
}


class Page:
    """A draft that takes on each state that it gives."""

    def __init__(self, snapshot, page_type):
        self._type, self.state = SCHEMA.types[page_type], PageState(snapshot.url, page_type)
        self._trace = trace(snapshot, Options("other" if self._type.taught else page_type))

    @property
    def draft(self):
        return Draft(self.state, self._type, self._trace)

    def do(self, change, *arguments):
        self.state = getattr(self.draft, change)(*arguments)
        describe_draft(self.draft)
        return self.state.labels

    def click(self, part=""):
        passage = next(one for one in self._trace.tree.passages if part in one.text)
        return Selection((passage.index,), pointer=passage.text.index(part) if part else None)


@pytest.fixture
def page(render):
    return lambda html, page_type: Page(render("<!doctype html>" + html), page_type)


@pytest.mark.parametrize(
    ("page_type", "name", "html", "clicked", "label"),
    [
        ("news", "publication_date", "发布时间：2025年3月2日 10:15", "", ["2025-03-02"]),
        ("news", "publication_date", "Written 1 May 2025, printed 3 May 2025", "3 May", ["2025-05-03"]),
        ("news", "authors", "By Ann Lee and Martin Luther King, Jr.", "", ["Ann Lee", "Martin Luther King, Jr."]),
        ("news", "title", "Dune: Part Two | A review", "", "Dune: Part Two | A review"),
        ("product", "price", "Was $1,299.00 Now $999.50 Save $299.50", "", ["999.50"]),
        ("product", "regular_price", "Was $1,299.00 Now $999.50 Save $299.50", "999", ["1299.00"]),
        ("product", "currency", "12,50 €", "", "EUR"),
        ("product", "availability", "Sold out", "", ["OutOfStock"]),
        ("product", "sales_count", "已售 1.2万", "", 12000),
        ("product", "sku", "SKU: KT-204 in stock", "stock", ["KT-204"]),
        ("product", "brand", "型号：X7 品牌：星屿 <a href=/all>全部商品</a>", "X7", ["星屿"]),
        ("product", "rating", "4.5 out of 5 (1,204 reviews)", "4.5", 4.5),
        ("product", "review_count", "4.5 out of 5 (1,204 reviews)", "204", 1204),
        ("product", "specs", "Weight: 2 kg", "", [{"name": "Weight", "value": "2 kg"}]),
        ("paper", "keywords", "Keywords: tides; salt marsh", "", ["tides", "salt marsh"]),
        ("paper", "doi", "https://doi.org/10.5555/a.1", "", "10.5555/a.1"),
        ("listing", "entries", "New: <a href=/k>Kettle</a>", "", [{"url": "https://site.example/k", "name": "Kettle"}]),
        ("job", "my_text", "Full time · Leeds · Hybrid", "Leeds", ["Leeds"]),
        ("job", "my_text", "作者：张三 出版社：青禾书局 ISBN：97801", "青禾", ["青禾书局"]),
        ("job", "my_text", "Sold by <a href=/s>Acme Ltd</a> since 2020", "Acme", ["Acme Ltd"]),
        ("job", "my_text", "Open 9:00 to 17:30", "", ["Open 9:00 to 17:30"]),
        ("job", "my_text", "ISBN-13: 978-1442305243", "", ["978-1442305243"]),
        ("job", "my_text", "<h1>Dune: Part Two</h1>", "", ["Dune: Part Two"]),
        ("job", "place", "<b>Place</b> Leeds", "", ["Leeds"]),
        ("job", "my_integer", "Rooms: 3 | Floor: 12", "Floor", 12),
        ("job", "my_money", "Rent £950 a month, deposit £1,400", "1,400", ["1400.00"]),
        ("job", "my_date", "Apply by 3 March 2030", "", ["2030-03-03"]),
        ("job", "my_duration", "Prep: 10 min | Total: 1 hr 5 min", "Total", 65),
        ("job", "my_url", "<a href=/a>Share</a> or <a href=/b>apply</a>", "apply", "https://site.example/b"),
        ("job", "my_list", "Skills: SQL, Go", "", ["SQL", "Go"]),
        ("job", "my_list", "<ul><li>3 cloves garlic, smashed<li>Salt</ul>", "garlic", ["3 cloves garlic, smashed"]),
    ],
)
def test_the_value_is_read_out_of_a_clicked_line(page, page_type, name, html, clicked, label):
    shown = page(f"<div>{html}</div>", page_type)
    assert shown.do("assign", name, shown.click(clicked))[name] == label


@pytest.mark.parametrize(
    ("html", "name"),
    [
        ("FenRider · 13 points · 2 Nov 2025", "FenRider"),
        ("Posted by ann on 3 May 2025", "ann"),
        ("#3 <a href=/u/7>Old Spanner</a> <a href=#>reply</a>", "Old Spanner"),
        ("3楼 | 爱看小说 发表于 2025-1-1 10:15", "爱看小说"),
        ("ticktick schrieb:", "ticktick"),
        ("<b>007bond</b> says:", "007bond"),
    ],
)
def test_a_poster_is_read_out_of_a_clicked_line(page, html, name):
    shown = page(f"<div>{html}</div><p>Some words", "thread")
    shown.do("enter", "posts", "")
    shown.do("assign", "posts", shown.click("Some words"))
    assert shown.do("assign_head", "author", shown.click())["posts"] == [{"content": "Some words", "author": name}]


@pytest.mark.parametrize("layout", THREADS)
@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 0, 2, 1)])
@pytest.mark.parametrize("author_first", [True, False])
def test_an_author_goes_to_its_own_post_in_any_order(page, layout, order, author_first):
    posts = (THREADS[layout].format(name=name, text=text) for name, text in zip(NAMES, SAID, strict=True))
    shown = page("<h1>Creak</h1><main>" + "".join(posts), "thread")
    shown.do("enter", "posts", "")
    for number in order:
        steps = [("assign_head", "author", shown.click(NAMES[number])), ("assign", "posts", shown.click(SAID[number]))]
        for step in steps if author_first else reversed(steps):
            labels = shown.do(*step)
            assert all(post.get("author") in (None, NAMES[SAID.index(post["content"])]) for post in labels["posts"])
    assert labels["posts"] == [{"content": text, "author": name} for name, text in zip(NAMES, SAID, strict=True)]


def test_a_page_is_not_confirmed_while_an_author_waits_for_its_post(page):
    shown = page("<h4>ann</h4>", "thread")
    shown.do("enter", "posts", "")
    shown.do("assign_head", "author", shown.click("ann"))
    with pytest.raises(InputError, match="no post yet"):
        shown.do("confirm")
    shown.do("remove_post", 0)
    assert shown.do("confirm")["posts"] == []


def test_a_table_gives_specifications_and_a_picture_its_address(page):
    shown = page("<img src=/pot.jpg><table><tr><th>Weight<td>2 kg<tr><th>尺寸：<td>16:9</table>", "product")
    specs = [{"name": "Weight", "value": "2 kg"}, {"name": "尺寸", "value": "16:9"}]
    assert shown.do("assign", "specs", Selection((0, 1, 2, 3)))["specs"] == specs
    assert shown.do("enter", "specs", box_text(shown.draft.entries["specs"], specs))["specs"] == specs
    assert shown.do("assign", "image", Selection(picture=0))["image"] == "https://site.example/pot.jpg"
    with pytest.raises(InputError, match="a picture"):
        shown.do("assign", "image", shown.click("Weight"))


def test_adding_to_a_text_keeps_what_was_typed(page):
    shown = page("<p>First line.<p>Second line.", "job")
    shown.do("enter", "my_long_text", "Typed words.")
    assert shown.do("toggle", "my_long_text", shown.click("Second"))["my_long_text"] == "Typed words.\nSecond line."
    assert shown.do("toggle", "my_long_text", shown.click("Second"))["my_long_text"] == "Typed words."


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Martin Luther King, Jr.", ["Martin Luther King, Jr."]),
        ("Lee, Ann", ["Lee, Ann"]),
        ("Ann Lee, PhD", ["Ann Lee, PhD"]),
        ("Ann Lee, Bo Wu, Jr.", ["Ann Lee", "Bo Wu, Jr."]),
        ("Lee, Ann; 王磊", ["Lee, Ann", "王磊"]),
        ("张三、李四", ["张三", "李四"]),
    ],
)
def test_typed_names(page, text, names):
    assert page("<p>Text", "news").do("enter", "authors", text)["authors"] == names


def test_a_list_is_read_back_from_its_box_as_it_was(page):
    reading, field = page("<p>Text", "job").draft.reading, SCHEMA.types["job"].fields["my_list"]

    @given(st.lists(st.text("ab ,;、：", min_size=1).map(lambda text: " ".join(text.split())).filter(bool)))
    def check(entries):
        assert read_typed(field, box_text(field, entries), reading) == entries

    check()


def test_no_two_fields_of_a_type_share_a_key():
    for name, page_type in SCHEMA.with_field("thread", "area", "text").types.items():
        keys = [*"wad"[: 3 if name == "thread" else 1], *(one.key for one in entries_of(page_type).values() if one.key)]
        assert len(set(keys)) == len(keys)


@pytest.mark.parametrize(
    ("path", "url"),
    [
        ("/saved/shop/item/2.html", "https://a.example/item/2.html"),
        ("/saved/shop/帮助.html", "https://a.example/%E5%B8%AE%E5%8A%A9.html"),
        ("/saved/news/1.html", ""),
    ],
)
def test_an_address_is_suggested_only_within_its_sites_folder(path, url):
    assert (
        addresses.suggested(Path(path), None, {Path("/saved/shop/item/1.html"): "https://a.example/item/1.html"}) == url
    )
