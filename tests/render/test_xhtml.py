"""XHTML reads as a browser shows it."""

import pytest
from conftest import Reply
from projects import by_path, run_spider
from stories import SENTENCES, headline, story

from vbspider.render.xhtml import NAMESPACE, as_html

XHTML = "application/xhtml+xml"
LATER = "The harbour master added later that the lights on the breakwater would be replaced at the same time, too."


def document(body, doctype=""):
    return f'<?xml version="1.0" encoding="gbk"?>{doctype}<html xmlns="{NAMESPACE}"><body>{body}</body></html>'


def xhtml_story(town, tail=""):
    html = story(town, head='<script src="/a.js"/><style/>').replace('"article">', '"article"/>')
    html = html.replace("<!doctype html><html", f'<?xml version="1.0"?><html xmlns="{NAMESPACE}"')
    return html.replace("<h1>", '<div hidden="hidden"/><a href="/top"/><h1>').replace("</body>", f"{tail}</body>")


@pytest.mark.parametrize(
    ("body", "html"),
    [
        ('<script src="a.js"/><p>北港<br/>b</p>', '<script src="a.js"></script><p>北港<br>b</p>'),
        ("<p><![CDATA[a <b> &nbsp;]]></p>", "<p>a &lt;b&gt; &amp;nbsp;</p>"),
        ("<script>a &lt; b &amp;&amp; c</script>", "<script>a < b && c</script>"),
        ("<p>&copy;&amp;copy;</p>", "<p>©&amp;copy;</p>"),
        ('<m:math xmlns:m="http://www.w3.org/1998/Math/MathML"><m:mi>x</m:mi></m:math>', "<math><mi>x</mi></math>"),
    ],
)
def test_the_same_tree_as_html(body, html):
    assert as_html(document(body), XHTML) == f"<!doctype html><html><body>{html}</body></html>"


@pytest.mark.parametrize(
    "text",
    [
        "<html><body><div/>a</body></html>",
        document("<p>a<br/></p><script>//<![CDATA[\nb()\n//]]></script>"),
        document("<div/><p>left open"),
    ],
)
def test_html_is_left_alone(text):
    assert as_html(text) is text


def test_an_entity_reads_no_file(tmp_path):
    (secret := tmp_path / "secret").write_text("swordfish")
    doctype = f'<!DOCTYPE html [<!ENTITY own SYSTEM "{secret.as_uri()}">]>'
    assert "swordfish" not in as_html(document("<p>&own;</p>", doctype), XHTML)


def test_saved_xhtml(extractor):
    item = extractor.extract(xhtml_story("Alby").encode())
    assert (item.title, item.content) == (headline("Alby"), "\n".join(one.format("Alby") for one in SENTENCES))


def test_served_xhtml_on_both_paths(serve, run, tmp_path):
    add = f"document.querySelector('.article-body').insertAdjacentHTML('beforeend', '&lt;p>{LATER}&lt;/p>')"
    page = Reply(xhtml_story("Alby", f"<script>1 &lt; 2 &amp;&amp; {add}</script>"), headers={"Content-Type": XHTML})
    site = serve({"/static": page, "/scripted": page, "/a.js": ""})
    requests = [{"url": f"{site.url}/{mode}", "meta": {"vb_render": mode}} for mode in ("static", "scripted")]
    items = by_path(run_spider(run, tmp_path, requests))
    assert items["/static"]["title"] == items["/scripted"]["title"] == headline("Alby")
    assert items["/scripted"]["content"] == f"{items['/static']['content']}\n{LATER}"
