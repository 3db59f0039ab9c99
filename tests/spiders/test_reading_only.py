"""Whole crawls: they press no button, waste few requests on a page's tools, and keep the user's login to themselves."""

import json
from base64 import b64encode
from hashlib import md5
from itertools import count

from conftest import Reply
from site_pages import frame, listing, thread
from stories import story

QUICK = ("-s", "VB_WORKERS=1", "-s", "ROBOTSTXT_OBEY=0", "-s", "VB_RENDER=markup")
TOWNS = ["Alby", "Brack", "Corran", "Dunmore", "Elston", "Fenby", "Garth"]
_numbers = count()


def new_key():
    return md5(str(next(_numbers)).encode()).hexdigest()


def paths_of(outcome, site):
    assert outcome.code == 0, outcome.err
    assert "Traceback" not in outcome.err, outcome.err
    return sorted(item["url"].removeprefix(site.url) for item in outcome.items if item["url"].startswith(site.url))


def test_a_forum_gets_no_votes_and_few_requests_for_permalinks(serve, crawl):
    site, threads = serve(), {f"/t/topic-{n}": range(100 * n, 100 * n + 15) for n in range(1, 4)}
    site.pages["/"] = listing(threads)
    for path, numbers in threads.items():
        key = new_key()
        stars = " ".join(f'<a href="/hlas.php?tema={path[-1]}&hvezdy={n}&klic={key}">{n}</a>' for n in range(1, 6))
        site.pages[path] = thread(f"Engine {path[-1]} will not start", numbers, "/post/{0}", stars)
        site.pages |= {f"/post/{n}": Reply("", 302, {"Location": f"{path}?page=1#m{n}"}) for n in numbers}
    assert paths_of(crawl("forum_vb", "-a", f"start={site.url}/", *QUICK), site) == sorted(threads)
    assert not [path for path in site.paths if "hlas" in path]
    assert sum("/post/" in path for path in site.paths) <= 6


def test_the_forms_of_a_wiki_are_given_up_in_any_language(serve, crawl):
    def form(request):
        town = request.path.partition("strana=")[2].partition("&")[0]
        title = f"Upravit: Harbour board of {town} votes to rebuild the quay"
        notice = "Nejste přihlášeni, a proto bude u každé změny, kterou uložíte, vidět adresa vašeho počítače. " * 3
        return frame(title, f"<h1>{title}</h1><p>{notice}</p><form><textarea></textarea></form>")

    site = serve({"/": listing([f"/wiki/{town}" for town in TOWNS]), "/w.php": form})
    for town in TOWNS:
        links = (
            f'<h2>Part {n} of it [<a href="/w.php?strana={town}&akce=upravit&cast={n}">upravit</a>]</h2>' for n in "12"
        )
        site.pages[f"/wiki/{town}"] = story(town).replace("</article>", "".join(links) + "</article>")
    outcome = crawl("auto_vb", "-a", f"start={site.url}/", *QUICK)
    assert [path for path in paths_of(outcome, site) if path != "/"] == [f"/wiki/{town}" for town in TOWNS]
    assert 0 < sum("upravit" in path for path in site.paths) <= 4


def test_articles_are_read_whether_or_not_they_need_their_session_id(serve, crawl, tmp_path):
    def home(request):
        key = new_key()
        return listing([f"/{town}?zk={key}" for town in TOWNS])

    def article(request):
        return story(request.path[1:].partition("?")[0])

    def strict_article(request):
        return article(request) if "zk=" in request.path else Reply("", 302, {"Location": "/"})

    paths = [f"/{town}" for town in TOWNS]
    lax, strict = (serve({"/": home} | dict.fromkeys(paths, page)) for page in (article, strict_article))
    command = "news_vb", "-a", f"start={lax.url}/,{strict.url}/", "-s", f"VB_STATE_DIR={tmp_path}", *QUICK
    first = crawl(*command)
    assert paths_of(first, lax) == paths_of(first, strict) == paths
    assert not [path for path in lax.paths if "zk=" in path]
    assert crawl(*command).items == []


def test_a_login_opens_its_site_and_is_written_nowhere(serve, run, tmp_path):
    login = "Basic " + b64encode(b"me:hush@1").decode()

    def private(page):
        return lambda request: page if request.headers["Authorization"] == login else Reply(status=401)

    other = serve()
    pages = {"/": listing(["/a", "/empty", "/missing", "/away"]), "/a": story("Alby"), "/empty": "<html></html>"}
    site = serve({path: private(page) for path, page in pages.items()})
    site.answer("/away", status=302, Location=f"{other.url}/")
    base = site.url.replace("//", "//me:hush%401@")
    (tmp_path / "urls").write_text("".join(f"{base}{path}\n" for path in ("/a", "/empty", "/missing", "/away")))
    for name, source in {"start": [f"{base}/"], "list": ["--urls", "urls"]}.items():
        options = ["--state", f"out/{name}", "--summary", f"out/{name}.json", "-o", f"out/{name}.jsonl", *QUICK]
        (tmp_path / "out").mkdir(exist_ok=True)
        outcome = run("vbspider", "crawl", *source, "--type", "news", *options, "-s", "AUTOTHROTTLE_ENABLED=0")
        assert json.loads((tmp_path / f"out/{name}.jsonl").read_text())["url"] == f"{site.url}/a"
        assert "hush" not in outcome.out + outcome.err
    extracted = run("vbspider", "extract", "--render", "markup", f"{base}/a", f"{base}/missing")
    assert [item["url"] for item in extracted.items] == [f"{site.url}/a"]
    assert "hush" not in extracted.out + extracted.err
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert [path.name for path in files if any(text.encode() in path.read_bytes() for text in ("hush", login))] == []
    assert {headers["Authorization"] for _, headers in other.requests} == {None}
