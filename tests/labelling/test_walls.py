import json

import pytest

from vbspider.analysis import Options, analyse

BYLINE = '<p class="byline">By <span class="author">Ines Carver</span>, <time>9 April 2025</time></p>'
COOKIES = "We and our partners use cookies to measure visits and to choose advertisements for you."
BANNER = f"<p>{COOKIES}</p><button>OK</button>"
BIRTHDAY = "<form><input size=2><input size=2><input size=4><button>Enter</button></form>"
LOGIN = "<form><label>Email <input type=email></label><label>Password <input type=password></label></form>"


def page(title, body, head="", lang="en"):
    return (
        f'<html lang="{lang}"><head><title>{title} | Estuary Post</title>{head}</head><body><header><b>Estuary Post</b>'
        '<nav><a href="/">Home</a> <a href="/sport">Sport</a> <a href="/login">Log in</a></nav></header>'
        f"<main><h1>{title}</h1>{body}</main><footer>© Estuary Post. All rights reserved.</footer></body></html>"
    )


def declared(title):
    return f'<script type="application/ld+json">{json.dumps({"@type": "NewsArticle", "headline": title})}</script>'


BRIEFS = {
    "Shipyard to cut 500 jobs": "The yard will let 500 welders go by June, its owner said on Tuesday.",
    "Missing sailor still not found": "A sailor who left port on Friday was still not found, the coastguard said.",
    "Access denied": "Walkers had their access denied when a farmer locked the gate to the cliff path on Sunday.",
    "Security check delays ferry": "A security check held the morning ferry for two hours, the operator said.",
    "Bridge closed for maintenance": "The swing bridge is closed for maintenance until Friday. Buses go by the quay.",
    "Pool temporarily closed": "Swimmers were told to try again later after a pump failed at the lido on Monday.",
    "Tax office goes online": "From May, traders need to log in to the county's portal to file their returns.",
    "Library teaches JavaScript": "The library will teach JavaScript on Saturdays, it said. The course is free.",
    "办事系统升级维护完成": "记者从政务中心获悉，办事系统升级维护已于昨日完成，市民登录后即可办理各项业务。",
}
WALLS = [
    ("404", "<p>The page that you asked for is not here.</p>", "error_page"),
    ("Oops!", "<p>Sorry, we couldn't find that page. Please check the address.</p>", "error_page"),
    ("Error 502", "<p>9 April 2025, 10:15 UTC</p><p>Bad gateway. Please try again in a minute.</p>", "error_page"),
    ("We'll be right back", "<p>We are doing some work on the site. Thank you for your patience.</p>", "error_page"),
    ("Wartungsarbeiten", "<p>Unser Shop ist leider kurz nicht erreichbar.</p>", "error_page"),
    ("提示信息", "<p>抱歉，指定的主题不存在或已被删除</p>", "error_page"),
    ("网站维护中", "<p>给您带来不便，敬请谅解。</p>", "error_page"),
    ("One more step", "<p>Please complete the security check to go on to the site.</p>", "bot_check"),
    ("Welcome back", LOGIN, "login_wall"),
    ("Harbour dues to rise next spring", f"{BYLINE}<p>You need to log in to read this article.</p>", "login_wall"),
    ("Before you go on", f"<p>{COOKIES}</p><button>Accept all</button> <button>Reject all</button>", "consent_wall"),
    (
        "Cookies bij de Courant",
        "<p>Wij plaatsen cookies om bezoek te meten.</p><button>Akkoord</button>",
        "consent_wall",
    ),
    (
        "Welcome",
        '<p>You must be 21 or older to visit.</p><a href="?ok=1">Yes, I am</a> <a href="/no">No</a>',
        "consent_wall",
    ),
    ("Age check", f"<p>Tell us your date of birth.</p>{BIRTHDAY}<p>Please drink with care.</p>", "consent_wall"),
    ("温馨提示", "<p>本站仅向年满18周岁的访客开放。</p><button>我已满18周岁</button>", "consent_wall"),
]


@pytest.mark.parametrize("title", BRIEFS)
@pytest.mark.parametrize("page_type", ["auto", "news"])
def test_a_signed_brief_is_no_wall_whatever_its_words(render, title, page_type):
    html = page(title, f"{BYLINE}<p>{BRIEFS[title]}</p>", declared(title) * (page_type == "auto"))
    assert analyse(render(html), Options(page_type)).rejection is None


@pytest.mark.parametrize(("title", "body", "reason"), WALLS)
@pytest.mark.parametrize("page_type", ["auto", "news", "product"])
def test_a_wall_is_rejected_whatever_type_was_asked_for(render, title, body, reason, page_type):
    html = page(title, body, '<meta property="og:type" content="article">')
    assert analyse(render(html), Options(page_type)).rejection == reason


def test_a_short_thread_about_an_error_is_no_wall(render):
    posts = "".join(
        f'<div class="post"><a class="username" href="/user/{name}">{name}</a> <time>{day} April 2025, 10:12</time>'
        f'<div class="post-body"><p>{text}</p></div></div>'
        for name, day, text in [
            ("reed_42", 3, "I get an internal server error whenever I save. Can you help, please?"),
            ("marlin", 4, "Check that the folder is writable."),
        ]
    )
    html = page("500 Internal Server Error", f"{posts}<p>You must log in to reply here.</p>{LOGIN}")
    assert analyse(render(html), Options("thread")).rejection is None


@pytest.mark.parametrize(
    "body",
    [
        f'<img src="/map.png" width=600 height=400><div style="position:fixed;bottom:0">{BANNER}</div>',
        f"<p>The office on Quay Street is open on weekdays from nine.</p><div>{BANNER}</div>",
        "<p>Come in for coffee and cookies on Fridays, when the newsroom is open to all.</p><button>Share</button>",
    ],
    ids=["floating banner", "banner below", "no question"],
)
def test_a_short_page_that_mentions_cookies_is_no_wall(render, body):
    assert analyse(render(page("Visit the newsroom on Quay Street", body)), Options()).rejection is None


def test_a_withdrawn_product_is_no_error_page(render):
    body = (
        '<img src="/lamp.jpg" width="400" height="400"><p class="price">£64.00</p><p>SKU: LA-204</p>'
        '<p class="stock">Sorry, this product is no longer available.</p>'
    )
    assert analyse(render(page("Walnut desk lamp", body)), Options("product")).rejection is None


def test_a_notice_in_any_language_is_not_the_product_that_was_asked_for(render):
    html = page(
        "Palaamme pian", "<p>Verkkokauppaamme huolletaan parhaillaan. Kiitos kärsivällisyydestä.</p>", lang="fi"
    )
    assert analyse(render(html), Options("product")).rejection == "empty"
