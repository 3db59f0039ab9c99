"""Which link is a page's next page, and what the crawl is told of the others."""

import pytest
from stories import headline, story

from vbspider.analysis import Options, analyse

SITE = "https://site.example"
ICON = '<svg width="12" height="12"></svg>'


@pytest.fixture
def read(render):
    def analysis(path, markup, head=""):
        html = story("Alby", head=head).replace("</article>", f"<div>{markup}</div></article>")
        return analyse(render(html, SITE + path), Options("news"), links=True)

    return analysis


@pytest.mark.parametrize(
    ("path", "markup", "expected"),
    [
        ("/story/", "Pages: <span>1</span> <a href='2/'>2</a>", "/story/2/"),
        ("/story/2/", "Pages: <a href='../'>1</a> 2 <a href='../3/'>3</a>", "/story/3/"),
        ("/story/2/", "Pages: <a href='../'>1</a> 2", None),
        ("/story/", "<span>Page 1</span> <a href='2/'>Page 2</a> <a href='3/'>Page 3</a>", "/story/2/"),
        ("/story/2/", "<p class=page-links><a href='../'>Seite 1</a> Seite 2 <a href='../3/'>Seite 3</a>", "/story/3/"),
        ("/part-1", "Part 1 <a href='/part-2'>Part 2</a>", None),
        ("/s/71.html", "[1] <a href='71_2.html'>[2]</a> <a href='71_3.html'>[3]</a>", "/s/71_2.html"),
        ("/story", f"<a href='?page=2' aria-label='Next page'>{ICON}</a>", "/story?page=2"),
        ("/story", "<a href='?page=2'><i class='fa fa-chevron-right'></i></a>", "/story?page=2"),
        ("/story", "<a href='/story/page-2' rel=next></a>", "/story/page-2"),
        ("/story", "<ul><li>1</li><li><a href='?page=1'>2</a></li><li><a href='?page=2'>3</a></ul>", "/story?page=1"),
        ("/i.php?topic=5.0", "Pages: [<b>1</b>] <a href='?topic=5.15'>2</a>", "/i.php?topic=5.15"),
        ("/v.php?f=2&t=5", "<a href='?t=5&start=10'>Next</a>", "/v.php?t=5&start=10"),
        ("/f.php?tid=7", "<a href='?tid=7&extra=a&page=2'>下一页</a>", "/f.php?tid=7&extra=a&page=2"),
        ("/f.php?tid=7", "<a href='?tid=8&page=2'>下一页</a>", None),
        ("/f.php?tid=7", "<a href='?page=2'>Next</a>", None),
        ("/?p=4711", "<ul class=pager><li class=next><a href='/?p=4712'>Next →</a></ul>", None),
        ("/article/1", "<ul class=pagination><li><a rel=next href='/article/2'>Next</a></ul>", None),
        ("/story", "See note <a href='/story/2'>2</a>", None),
    ],
)
def test_the_next_page(read, path, markup, expected):
    assert read(path, markup).item.next_url == (expected and SITE + expected)


def test_a_permalink_continues_from_its_canonical_address(read):
    head = "<link rel=canonical href='/t/5'>"
    assert read("/post/123", "<a href='/t/5?page=2'>Next</a>", head).item.next_url == f"{SITE}/t/5?page=2"
    pager = "<p class=pagination><a href='/t/5'>1</a> <a href='/t/5?page=2'>2</a> 3</p>"
    assert read("/t/5?page=3", pager, head).item.next_url is None


def test_the_roles_of_links(read):
    markup = f"""<p>Back to <a href=/full>{headline("Alby")}</a></p> <p><a href=/cart rel=nofollow>Add</a></p>
        <p><a href=/story>1</a> 2 <a href=/story/3>3</a></p> <a href=/empty></a>"""
    roles = {link.url.removeprefix(SITE): link.role for link in read("/story/2", markup).links}
    assert roles == {"/full": "title", "/cart": "nofollow", "/story": "first_page", "/story/3": "page", "/empty": ""}
