import pytest

from vbspider.errors import InputError
from vbspider.fetch.urls import read_url_list, split_urls
from vbspider.spiders.sites import Sites

URLS = ["https://a.example/新闻/港口委员会?id=1,2", "http://b.example/"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_url_list_as_people_save_it(tmp_path, encoding):
    text = f'URL\r\n# mine\r\n "{URLS[0]}" \r\n\r\n{URLS[1]}\t\r\n{URLS[1]}'
    (tmp_path / "urls").write_bytes(text.encode(encoding))
    skipped = []
    assert read_url_list(tmp_path / "urls", skipped.append) == URLS
    assert len(skipped) == 1
    assert "line 1: 'URL' is not a web address" in skipped[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("urls.txt", "{}\tKettle\n7\t{}\n"),
        ("urls.csv", "{}\n{}\n"),
        ("urls.csv", 'name,url\n"Kettle, steel","{}"\n\nPan,{}\n,\n'),
        ("URLS.CSV", "sep=;\n{};1,50\n{};2,00\n"),
    ],
)
def test_a_url_list_from_a_spreadsheet(tmp_path, name, text):
    (tmp_path / name).write_text(text.format(*URLS), "utf-8")
    assert read_url_list(tmp_path / name, lambda _: None) == URLS


@pytest.mark.parametrize(
    ("text", "urls"),
    [
        (",".join(URLS), URLS),
        (", ".join(URLS) + ",", URLS),
        ("a.example,b.example/x", ["https://a.example", "https://b.example/x"]),
        ("https://a.example/7,12,story.html", ["https://a.example/7,12,story.html"]),
    ],
)
def test_start_addresses(text, urls):
    assert split_urls(text) == urls


@pytest.mark.parametrize("text", ["file:///page.html", "https://", "http://a.example:x/", "two words"])
def test_what_is_no_web_address_is_refused(text):
    with pytest.raises(InputError, match="not a web address"):
        split_urls(text)


@pytest.mark.parametrize("text", ["http://me:hu/sh@a.example/", "me:hush@a.example/", "ftp://me:hush@a.example/"])
def test_a_refused_address_is_shown_without_its_password(text):
    with pytest.raises(InputError, match=r"'(\w+://)?a.example/' is not"):
        split_urls(text)


def test_what_stays_on_a_site():
    sites = Sites()
    sites.add("https://www.paper.example/home")
    inside = ["http://paper.example/a", "https://news.paper.example/a.html", "https://PAPER.example:443/"]
    outside = [
        "https://newspaper.example/",
        "https://paper.example:81/",
        "https://paper.example/a.PDF",
        "mailto:a",
        "http://[",
    ]
    assert list(filter(sites.has_page, inside + outside)) == inside
