"""Whole crawls: each article or product gives one item, and variants and actions cost little and change nothing."""

from itertools import count
from urllib.parse import quote

from conftest import Reply
from site_pages import canonical, frame, listing, pager, product, small_links, thread
from stories import story

QUICK = ("-s", "VB_WORKERS=1", "-s", "ROBOTSTXT_OBEY=0")


def starts(*sites):
    return "-a", "start=" + ",".join(f"{site.url}/" for site in sites), *QUICK


def items_of(outcome, site):
    assert outcome.code == 0, outcome.err
    assert "Traceback" not in outcome.err, outcome.err
    ours = [item for item in outcome.items if item["url"].startswith(site.url + "/")]
    by_path = {item["url"].removeprefix(site.url): item for item in ours}
    assert len(by_path) == len(ours)
    return by_path


def asked(site, part):
    return sum(part in path for path in site.paths)


def test_forums(serve, crawl):
    posts, long = serve(), serve()
    title, paths = "Engine will not start", ["/t/engine", "/t/engine?page=2"]
    for page, numbers in enumerate((range(1, 7), range(7, 13)), 1):
        html = thread(title, numbers, "/post/{0}", pager(paths, page))
        posts.pages |= dict.fromkeys([paths[page - 1], *(f"/post/{n}" for n in numbers)], html)
    posts.pages["/t/sails"] = thread("Where to mend sails?", range(20, 30), "/t/sails?post={0}#{0}")
    posts.pages["/t/sails-again"] = thread("Where to mend sails?", range(40, 46), "/login?next=/user/name{0}x")
    posts.pages["/login"] = frame("Log in", "<h1>Log in</h1><p>Please log in to continue.</p><input type=password>")
    posts.pages["/"] = listing(["/post/9", "/post/2", "/t/engine", "/t/sails", "/t/sails-again"])

    paths = ["/t/long", *(f"/t/long?page={n}" for n in range(2, 10))]
    for page, path in enumerate(paths, 1):
        long.pages[path] = thread("A long voyage", range(4 * page - 3, 4 * page + 1), after=pager(paths, page))
    long.pages["/"] = listing(["/t/long"])
    outcome = crawl("forum_vb", *starts(posts, long), "-s", "VB_MAX_JOINED_PAGES=3")

    items = items_of(outcome, posts)
    assert {path: len(item["posts"]) for path, item in items.items()} == {
        "/t/engine": 12,
        "/t/sails": 10,
        "/t/sails-again": 6,
    }
    assert asked(posts, "?post=") <= 2
    assert asked(posts, "/login") <= 2
    assert asked(posts, "/post/") <= 5
    [item] = items_of(outcome, long).values()
    assert (item["incomplete"], item["next_url"]) == ("page_limit", long.url + paths[2])
    assert item["extra"]["joined_urls"] == [long.url + paths[1], long.url + paths[-1]]
    assert "Reply 36 here" in item["content"]
    assert asked(long, "/t/long") == 4


def test_shops_on_two_nights(serve, crawl, tmp_path):
    paths, sorted_shop = serve(), serve()

    def stock(kettle, blue):
        mug = canonical("/p/mug")
        colours = small_links(["/p/mug?colour=blue", "/p/mug?colour=green"])
        return {
            "/": listing(["/sale/summer/kettle", "/kitchen/kettle", "/p/mug", "/men/apron", "/women/apron"]),
            "/sale/summer/kettle": product("Iron Kettle", kettle),
            "/kitchen/kettle": product("Iron Kettle", kettle, small_links(["/kitchen/kettle/reviews"])),
            "/p/mug": product("Iron Mug", "£9.00", colours, mug),
            "/p/mug?colour=blue": product("Iron Mug", blue, colours, mug),
            "/men/apron": product("Apron", sku="M-100"),
            "/women/apron": product("Apron", sku="W-200"),
        }

    def category(request):
        joint = "&" if "?" in request.path else "?"
        filters = [f"{request.path}{joint}{name}={n}" for name in ("sort", "size") for n in range(4)]
        login = f"/login?next={quote(request.path, safe='')}"
        return listing(["/p/pot", "/p/pan"], "Pots", small_links(filters), menu=[login])

    paths.pages = stock("£20.00", "£9.00")
    paths.pages["/kitchen/kettle/reviews"] = paths.pages["/kitchen/kettle"].replace("<h1>", "<h1>Reviews of ")
    sorted_shop.pages = {
        "/": product("Offer of the day", menu=["/pots"]),
        "/pots": category,
        "/login": lambda request: frame("Welcome", "<h1>Welcome</h1>", menu=[f"/login?next={quote(request.path)}"]),
        "/p/pot": product("Iron Pot"),
        "/p/pan": product("Iron Pan"),
    }
    state = "-s", f"VB_STATE_DIR={tmp_path}"
    first = crawl("product_vb", *starts(paths, sorted_shop), *state)
    assert sorted(items_of(first, paths)) == ["/kitchen/kettle", "/men/apron", "/p/mug", "/women/apron"]
    assert sorted(items_of(first, sorted_shop)) == ["/p/pan", "/p/pot"]
    assert asked(sorted_shop, "/pots?") <= 4
    assert asked(sorted_shop, "/login") == 1

    paths.pages |= stock("£18.00", "£4.00")
    paths.pages |= {"/new": product("Iron Kettle", "£18.00"), "/": listing(["/new"])}
    second = items_of(crawl("product_vb", *starts(paths), *state), paths)
    assert {path: (item["change"], item["price"]) for path, item in second.items()} == {
        "/kitchen/kettle": ("changed", "18.00"),
        "/p/mug?colour=blue": ("new", "4.00"),
    }


def test_cookies(serve, crawl):
    """One shop keeps the currency in its session. Two others show nothing without a cookie."""
    switching, gated, strict = serve(), serve(), serve()
    sessions, ids = {}, count(10**20)

    def session_of(request):
        return request.headers.get("Cookie", "").partition("session=")[2][:21] or str(next(ids))

    def switch(request):
        sessions[session := session_of(request)] = "¥3800"
        return Reply("", 302, {"Location": "/", "Set-Cookie": f"session={session}; Path=/"})

    def pan(request):
        is_yen = "unit=yen" in request.headers.get("Cookie", "")
        return product(f"Pan {request.path[-1]}", "¥3800" if is_yen else sessions.get(session_of(request), "£20.00"))

    home = listing(["/p/a"], after=small_links(["/more/1"]), menu=["/set/yen", "/unit"])
    switching.pages = {
        "/": lambda request: Reply(home, headers={"Set-Cookie": f"session={session_of(request)}; Path=/"}),
        "/set/yen": switch,
        "/unit": Reply(listing([]), headers={"Set-Cookie": "unit=yen; Path=/"}),
        "/more/1": listing(["/p/b"]),  # which is held until the others are read
        "/p/a": pan,
        "/p/b": pan,
    }

    def needing(cookie, page, refusal):
        return lambda request: page if cookie in request.headers.get("Cookie", "") else refusal

    def let_in(request):
        return Reply("", 302, {"Location": request.path.partition("=")[2], "Set-Cookie": "ok=1; Path=/"})

    gated.pages = {"/": listing(["/p/a", "/p/b"]), "/gate": let_in}
    for path in ("/p/a", "/p/b"):
        gated.pages[path] = needing(
            "ok=1", product(f"Pot {path[-1]}"), Reply("", 302, {"Location": f"/gate?to={path}"})
        )
    token, refused = "token=" + "7" * 20, Reply(status=403)
    strict.pages = {
        "/": Reply(listing([], menu=["/pots", "/logout"]), headers={"Set-Cookie": token}),
        "/pots": needing(token, Reply(listing(["/p/a"]), headers={"Set-Cookie": "seen=1; Path=/"}), refused),
        "/p/a": needing("seen=1", product("Iron Pot"), refused),
        "/logout": refused,
    }
    outcome = crawl("product_vb", *starts(switching, gated, strict))

    assert asked(switching, "/set/yen") == asked(switching, "/unit") == 1
    assert {path: item["currency"] for path, item in items_of(outcome, switching).items()} == dict.fromkeys(
        ["/p/a", "/p/b"], "GBP"
    )
    assert sorted(items_of(outcome, gated)) == ["/p/a", "/p/b"]
    assert sorted(items_of(outcome, strict)) == ["/p/a"]
    assert not asked(strict, "/logout")


def test_news_on_two_nights(serve, crawl, tmp_path):
    blog, chinese = serve(), serve()
    ids = [f"{n}fcd208495d565ef66e7dff9f98764da" for n in range(2)]

    def publish(session):
        article = story("Alby", links=["/print/7", "/tag/quay", "/tag/board", "/private/a"])
        title = "Harbour board of Alby votes to rebuild the quay"
        return {
            "/": listing(
                [f"/show?sid={one}" for one in ids]
                + [f"/{session}/brack", f"/alby?sessionid={session}", "/why-node.js", "/cut", "/ads/a", "/moved"]
            ),
            f"/show?sid={ids[0]}": story("Corran"),
            f"/show?sid={ids[1]}": story("Dunmore"),
            f"/{session}/brack": story("Brack"),
            "/alby": article,
            "/print/7": story("Alby"),
            "/tag/quay": article.replace(f"<h1>{title}", f'<h1><a href="/alby">{title}</a>'),
            "/tag/board": article.replace(f"<h1>{title}</h1>", f'<h2><a href="/alby">{title}</a></h2>')
            .replace("<nav>", "<h1>The Coast Courier</h1><nav>")
            .replace(f"<title>{title}", "<title>The Coast Courier"),
            "/why-node.js": Reply(story("Nodeby"), headers={"Content-Type": "text/html"}),
            "/cut": story("Cutby", next_url="/cut?page=2"),
            "/cut?page=2": Reply(status=403),
            "/ads/a": story("Adby", links=["/behind", "/about"]),
            "/about": story("Us", links=["/about"])
            .replace("Harbour board of Us votes to rebuild the quay", "About us")
            .replace('By Edith Marsh, <time datetime="2025-03-12">12 March 2025</time>', ""),
            "/behind": story("Hindby"),
            "/moved": Reply("", 301, {"Location": "/private/b"}),
        }

    blog.pages = publish(session := "3af3014be921431a90690546")
    chinese.answer(
        "/", listing(["/a?类=新闻"]).replace("©", "").encode("gbk"), **{"Content-Type": "text/html; charset=gbk"}
    )
    chinese.pages[path := "/a?" + quote("类=新闻", "=", "gbk")] = story("Beigang")
    options = "-s", f"VB_STATE_DIR={tmp_path}", "-a", "deny=/private/", "-a", r"allow=^(?!.*/ads/)"
    first = crawl("news_vb", *starts(blog, chinese), *options)
    items = items_of(first, blog)
    expected = ["/alby", "/behind", "/cut", "/why-node.js", f"/{session}/brack", *(f"/show?sid={one}" for one in ids)]
    assert sorted(items) == sorted(expected)
    assert (items["/cut"]["incomplete"], items["/alby"]["incomplete"]) == ("page_failed", None)
    assert not asked(blog, "/private")
    assert list(items_of(first, chinese)) == [path]

    blog.pages |= publish("e85e82c00d5f4325b9929a11")
    assert items_of(crawl("news_vb", *starts(blog), *options, "-s", "VB_RECHECK_DAYS=0"), blog) == {}


def test_a_listed_product_that_now_leads_elsewhere_gives_no_item(serve, crawl, tmp_path):
    site = serve({"/": product("Offer of the day"), "/pots": listing([f"/p/{n}" for n in range(9)])})
    site.pages["/p/renamed"] = product("Iron Pan")
    for path, target in {"/p/a": "/", "/pots/b": "/pots", "/p/c": "/p/renamed"}.items():
        site.answer(path, status=301, Location=target)
    (tmp_path / "urls").write_text("\n".join(site.url + path for path in ("/p/a", "/pots/b", "/p/c", "/cart/d")))
    outcome = crawl("product_vb", "-a", f"urls={tmp_path}/urls", "-a", "deny=/cart/", *QUICK)
    assert list(items_of(outcome, site)) == ["/p/c"]
    assert not asked(site, "/cart")


def test_a_bad_pattern_is_refused_by_name(run):
    outcome = run("vbspider", "crawl", "http://127.0.0.1:9/", "--allow", "/news/", "--deny", "*.pdf")
    assert outcome.code == 1
    assert "deny is '*.pdf', which is no regular expression" in outcome.err
    assert "Traceback" not in outcome.err
