"""Which passages are the main text: manuals stay whole, and articles and posts lose only their furniture."""

import pytest
from stories import SENTENCES

from vbspider.analysis import Options, analyse

STYLE = "<style>body{font:16px/1.5 serif}main{width:720px;margin:auto}.faint{font-size:11px;color:#888}</style>"
MENU = "<nav><a href=/>Home</a> <a href=/news>News</a> <a href=/about>About</a></nav>"
TEXT = [sentence.format("Skerry") for sentence in SENTENCES]
P = [f"<p>{text}</p>" for text in TEXT]
FUNCTIONS = ["acos", "asin", "atan", "cos", "sin", "tan"]


@pytest.fixture
def read(render):
    def item(main, page_type="news", frame="<main>{}</main>"):
        html = f"<!doctype html><html lang=en>{STYLE}<body>{MENU}{frame.format(main)}<footer>© The Press</footer>"
        return analyse(render(html, "https://site.example/page"), Options(page_type)).item

    return item


def article(*body):
    head = "<h1>Harbour board votes to rebuild the quay</h1><div>By Edith Marsh, <time>12 March 2025</time></div>"
    return f"<article>{head}<div>{''.join(body)}</div></article>"


def in_order(text, parts):
    rest = iter(text.splitlines())
    return [part for part in parts if not any(part in line for line in rest)] == []


MANUAL = (
    "<h1>Trigonometry</h1><p>This module gives access to the functions that the C standard defines. They cannot be "
    "used with complex numbers, and all of them return <code>float</code> values.</p><section id=cookies><h2>Cookies"
    "</h2><p>None are set.</p></section><h2>Functions</h2>"
    + "".join(f"<dl><dt>math.{name}(x)</dt><dd><p>Return the {name} of x.</p></dd></dl>" for name in FUNCTIONS)
    + "<h2>Share</h2><div><button>Copy</button></div><p>Try it:</p><pre>sin(0)</pre>"
    "<table><tr><th>Name<th>See<tr><td>Copy<td><a href=/copy>copy</a></table>"
    "<h2>See also</h2><ul><li><a href=/cmath>cmath</a><li><a href=/decimal>decimal</a></ul>"
    "<div class=pager><a href=/numbers>Previous topic</a> <a href=/random>Next topic</a></div>"
)
WHOLE = ["Cookies", "None are set.", "Functions"]
WHOLE += [part for name in FUNCTIONS for part in (f"math.{name}(x)", f"Return the {name}")]
WHOLE += ["Share", "Try it:", "sin(0)", "Name\tSee", "Copy\tcopy", "See also", "cmath", "decimal"]


@pytest.mark.parametrize("page_type", ["auto", "news", "product", "paper", "thread"])
@pytest.mark.parametrize("frame", ["<main>{}</main>", "<div>{}</div>"])
def test_a_manual_is_whole_whatever_its_type(read, page_type, frame):
    content = read(MANUAL, page_type, frame).content
    assert in_order(content, WHOLE), content
    assert content.count("Copy") == 1
    assert not any(furniture in content for furniture in ("Home", "Next topic", "The Press"))


def test_an_article_keeps_its_code_and_headings_and_no_captions_or_related_links(read):
    related = "<h3>Read more</h3><ul><li><a href=/1>Ferry fares rise again</a><li><a href=/2>A new light</a></ul>"
    figure = "<figure><img src=q.jpg width=600 height=300><figcaption>The quay. Photo: Ann Lee</figcaption></figure>"
    item = read(article(P[0], "<h2>Costs</h2>", figure, P[1], "<pre>2+2</pre>", P[2], related, P[3], "<h2>Tags</h2>"))
    assert item.content.splitlines() == [TEXT[0], "Costs", TEXT[1], "2+2", TEXT[2], TEXT[3]]


@pytest.mark.parametrize("card", ["<div><a href=https://chirp.example/1>{}</a></div>", "<blockquote>{}</blockquote>"])
def test_an_embedded_post_stays(read, card):
    post = "<div><b>Aldo Dunn</b> @dunn</div><div>At last, a quay.</div><div>9:14 AM · Mar 18, 2025</div>"
    assert in_order(read(article(*P[:2], card.format(post), *P[2:])).content, [TEXT[1], "At last, a quay.", TEXT[2]])


def test_a_live_blog_keeps_each_entry_with_its_heading_and_without_its_buttons(read):
    entries = [(f"Update from pier {number}", text) for number, text in enumerate([*TEXT[1:], "That is all."])]
    boxes = (
        f"<div><span>1{number}:20</span><h2>{heading}</h2><p>{text}</p><p><a href=#s>Share</a> <a href=#c>Copy link</a>"
        "</div>"
        for number, (heading, text) in enumerate(entries)
    )
    content = read(article(P[0], *boxes)).content
    assert in_order(content, [part for entry in entries for part in entry]), content
    assert "Copy link" not in content


@pytest.mark.parametrize(
    "offer",
    [
        "<h2>Read on</h2><p>A subscription gives you every story that we publish, on the web and in our app, and pays "
        "for reporting that nobody else does.</p><p>It costs £2 a week, and you can cancel any time you like.</p>"
        "<button>Start now</button>",
        "<p>Mit einem Abo lesen Sie alle Artikel auf unserer Website und in der App, dazu das Magazin am Wochenende."
        "</p><p>Der erste Monat kostet einen Euro, danach ist das Angebot jederzeit kündbar.</p>"
        "<p><a href=/abo>Zum Angebot</a></p>",
        "<p>订阅后即可阅读本站全部深度报道，并获得每周电子杂志和历史文章库。</p><p>新会员首月一元，之后可随时取消。</p>"
        "<p><a href=/pay>立即开通</a></p>",
    ],
)
def test_an_offer_after_a_teaser_goes(read, offer):
    assert read(article(P[0], f"<div>{offer}</div>")).content == TEXT[0]


def test_an_offer_without_a_box_of_its_own_goes(read):
    offer = (
        "<h3>Want more?</h3><p>The rest of this story is for subscribers, who pay for all the reporting that we do "
        "along the coast.</p><p><a href=/plans>Subscribe today</a> and read it now.</p>"
    )
    assert read(article(*P[:2], offer)).content.splitlines() == TEXT[:2]


@pytest.mark.parametrize("byline", ["<em>By Ann Leeming, 2 May 2025</em>", "By Ann Leeming, 2 May 2025."])
def test_a_byline_that_is_set_as_a_paragraph_goes(read, byline):
    item = read(f"<h1>Harbour board votes to rebuild the quay</h1><p>{byline}</p>{''.join(P)}")
    assert (item.authors, item.content.splitlines()) == (["Ann Leeming"], TEXT)


def test_a_report_about_subscriptions_stays(read):
    report = [
        "The ferry company will sell a subscription from May, at forty pounds a month for any number of crossings.",
        "Subscribers can cancel at any time, it said, and members of the harbour trust will pay half of that.",
    ]
    assert in_order(read(article(P[0], "<div>", *(f"<p>{one}</p>" for one in report), "</div>")).content, report)


def test_text_that_no_reader_can_reach_goes_and_folded_text_stays(read):
    hidden = "<p style='display:none'>Thank you for writing to us, and we will answer as soon as we are able to.</p>"
    content = read(article(P[0], hidden, P[1], f"<details><summary>More</summary>{P[2]}</details>", *P[3:])).content
    assert in_order(content, TEXT)
    assert "Thank you" not in content


@pytest.mark.parametrize("brief", [TEXT[0], "The quay reopens on Monday, the board said."])
def test_the_comments_under_a_brief_are_not_its_text(read, brief):
    comments = "".join(
        f"<li class=comment><div class=comment-author>sailor{number}</div><div class=comment-meta>1{number} March 2025"
        f"</div><div class=comment-content><p>{text}</p></div>"
        for number, text in enumerate(TEXT[1:], 3)
    )
    item = read(article(f"<p>{brief}</p>") + f"<div class=comments><h2>4 comments</h2><ol>{comments}</ol></div>")
    assert item.content == brief
    assert [comment.author for comment in item.comments] == ["sailor3", "sailor4", "sailor5", "sailor6"]


def thread(*posts):
    rows = (
        f"<tr><td width=150><b><a href=/user/{number}>sailor{number}</a></b><br>Posts: 3{number}<td><div class=faint>"
        f"Posted: Mon Feb 1{number}, 2025 8:14 pm</div><div>{post}</div><tr><td><td><a href=/reply>Quote</a>"
        for number, post in enumerate(posts)
    )
    return f"<h1>When will the quay open?</h1><table width=100%>{''.join(rows)}</table>"


@pytest.mark.parametrize(
    "signature",
    ["<br>_________________<br>{}", "<br>-- <br>{}", "<br>~~~~~~<br>{}", "<hr><div class=faint>{}</div>"],
)
def test_a_signature_without_a_class_name_goes(read, signature):
    boats = ["1971 sloop, mostly filler", "Two dinghies and a dog", "Fair winds"]
    item = read(thread(*(text + signature.format(boat) for text, boat in zip(TEXT, boats, strict=False))), "thread")
    assert [post.content for post in item.posts] == TEXT[:3]


@pytest.mark.parametrize("rule", ["<br>-----<br>", "<hr>"])
def test_an_afterthought_under_a_rule_stays(read, rule):
    item = read(thread(TEXT[0], f"{TEXT[1]}{rule}I forgot to say that the slip is open.", TEXT[2]), "thread")
    assert item.posts[1].content.endswith("the slip is open.")


def test_a_product_has_no_strip_of_others_in_its_content(read):
    cards = "".join(
        f"<li><a href=/p/{name}><img src={name}.jpg width=150 height=150></a><h3><a href=/p/{name}>{name} lantern</a>"
        f"</h3><p>A sturdy lantern of {name}, which burns for nine hours on one filling.</p><p>£1{len(name)}.00</p>"
        for name in ("tin", "brass", "copper")
    )
    main = f"<h1>Storm lantern</h1><p>£24.00</p><button>Add to basket</button>{P[0]}<h2>Goes well with</h2><ul>{cards}"
    content = read(main, "product").content
    assert TEXT[0] in content
    assert not any(part in content for part in ("Goes well", "brass", "nine hours"))


def test_a_post_that_no_reader_can_reach_is_a_decoy(read):
    hidden = "<tr style=display:none><td width=150><b><a href=/user/1>"
    page = thread(*TEXT[:4]).replace("<tr><td width=150><b><a href=/user/1>", hidden)
    assert [post.author for post in read(page, "thread").posts] == ["sailor0", "sailor2", "sailor3"]


def test_a_name_between_two_posts_belongs_to_the_one_that_it_heads(read):
    names = ["R-T", "nulla", "R-T", "nulla"]
    rows = "".join(
        f"<tr><td><div class=poster><a href=/profile-{len(name)}>{name}</a></div><td><div>1{at} May 2025</div>"
        f"<tr><td><td><div class=post>{TEXT[at]}</div>"
        for at, name in enumerate(names)
    )
    assert [one.author for one in read(f"<h1>The quay</h1><table>{rows}</table>", "thread").posts] == names
