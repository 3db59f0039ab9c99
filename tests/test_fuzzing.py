"""Our own parsers on jumbled and repeated pieces of their formats: they give a result, or one of our errors.

Nothing is timed. A long input is so long that a parser of quadratic cost would run into the timeout of all tests.
"""

import asyncio
import io
from contextlib import suppress

import pytest
from conftest import FETCHED_AT
from hypothesis import given, settings
from hypothesis import strategies as st

from vbspider.errors import InputError
from vbspider.render.chromium.slimming import SMALL_PAGE, slim_html
from vbspider.render.markup.renderer import lay_out
from vbspider.saved.mhtml import read_mhtml
from vbspider.saved.warc import read_warc

pytestmark = pytest.mark.quick
EXAMPLES = 150
LONG = 2_000_000
URL = "http://site.example/"
ANY = [*"<>\"'=;:,()/ \t\n\0\xff²x", "\r\n", "9" * 5000, "-1", "1e999"]
HTML = """<p> <b <svg> </svg> <g <style> </style> <script> </script> <!-- --> <select> <option> <iframe srcdoc=
    </iframe> <img ;base64,"""
CSS = """url( rgb( rgba(1,2,3 #f margin: padding: color: background: font-size: font-weight: width: height: top:
    display:flex position:relative vertical-align: 999999 . 0 px em % !important larger"""
MIME = """\n--B\n \n--B--\n \n\n \nContent-Type: text/html text/css multipart/related;boundary=C message/rfc822 \n--C\n
    \nContent-Location: \nContent-Base: \nContent-ID: http://[ http://site.example/ ../ cid:1 ;charset= ;start= *= *0*=
    utf-16 idna '' =?utf-8?q?a?= \nContent-Transfer-Encoding: base64 quoted-printable uuencode <iframe\tsrc= \nDate:
    1\tJan\t 2020\t 10:00\t +9999 99999999999"""
HTTP = """\r\n\r\n HTTP/1.1\t 100 200 301 \r\nLocation: http://[ \r\nContent-Type: text/html text/css ;charset=
    \r\nTransfer-Encoding:chunked \r\nContent-Encoding: gzip br zstd deflate \r\nContent-Length: 1\r\nx\r\n 0\r\n
    ffffffffff \r\nWARC-Type:revisit \r\nWARC-Date: \r\nWARC-Target-URI: \r\nVB-Note: <html>"""


def jumbles(pieces):
    words = [word.replace("\t", " ") for word in pieces.split(" ") if word.strip("\n") or len(word) > 1]
    return st.lists(st.sampled_from(words) | st.sampled_from(ANY), max_size=14).map("".join)


def mhtml(top="", part="", body="<p>Text"):
    text = f"Content-Type: multipart/related; boundary=B{top}\n\n--B\nContent-Type: text/html{part}\n\n{body}\n--B\n"
    text += f"Content-Type: text/css{part}\n\np {{}}\n--B--\n"
    page = read_mhtml(text.encode("latin-1"), None, "file:///page.mht", FETCHED_AT, None)
    asyncio.run(page.styles.get(URL))
    return page


def warc(block, fields=""):
    head = f"WARC/1.1{fields}\r\nWARC-Type: response\r\nWARC-Target-URI: {URL}\r\nContent-Length: {{}}\r\n\r\n"
    blocks = [block, "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>Text"]
    data = "".join(head.replace("{}", str(len(one))) + f"{one}\r\n\r\n" for one in blocks).encode("latin-1")
    pages = list(read_warc(io.BytesIO(data), FETCHED_AT, None, lambda *_: None))
    for page in pages:
        asyncio.run(page.styles.get(URL))
    return pages


@settings(max_examples=EXAMPLES)
@given(jumbles(HTML))
def test_slimming_only_takes_away(html):
    page = f"<p>Text{html}{' ' * SMALL_PAGE}"
    rest = iter(page)
    assert all(character in rest for character in slim_html(page).strip())


@pytest.mark.filterwarnings("ignore:The recursion limit")  # the layout raises it
@settings(max_examples=EXAMPLES)
@given(jumbles(CSS))
def test_no_inline_style_loses_the_text_after_it(css):
    quoted = css.replace('"', "&quot;")
    assert lay_out(f'<div style="{quoted}"><b style="{quoted}">One</b></div><p>Two')["passages"][-1][1] == "Two"


@settings(max_examples=EXAMPLES)
@given(jumbles(MIME), jumbles(MIME), jumbles(MIME), st.integers(0, 2))
def test_an_mhtml_file_is_read_or_refused(top, part, body, whole):
    with suppress(InputError):
        assert mhtml(top * (whole == 0), part * (whole < 2), body).url


@settings(max_examples=EXAMPLES)
@given(st.sampled_from(["", "HTTP/1.1 ", "HTTP/1.1 200 OK", "HTTP/1.1 301 Moved"]), jumbles(HTTP), jumbles(HTTP))
def test_a_bad_answer_in_a_warc_costs_no_other_page(status, block, fields):
    assert warc(status + block)[-1].html == "<p>Text"
    with suppress(InputError):
        warc(status + block, fields)


@pytest.mark.parametrize("piece", ['"', "'", "a ", "a=", "a='"])
def test_the_attributes_of_a_frame(piece):
    assert "secret" not in slim_html(f"<iframe srcdoc=secret {piece * (LONG // len(piece) // 2 * 2)}></iframe>")


@pytest.mark.parametrize("piece", ["url(", "rgb(", "margin:1;", "1"])
def test_a_long_style(piece):
    assert lay_out(f'<p style="{piece * (LONG // len(piece))}">Text')["passages"][0][1] == "Text"


@pytest.mark.parametrize("piece", [";", ";a=b", "\n "])
def test_a_long_content_type(piece):
    assert mhtml(top=';a="' + piece * (LONG // 10)).html == "<p>Text"


@pytest.mark.parametrize("closing", ["", "</b>" * 5000], ids=["never closed", "closed at the end"])
def test_formatting_that_is_left_open_makes_few_elements(closing):
    layout = lay_out("<p>" + "".join(f"<b id={number}>" for number in range(5000)) + "<p>x" * 5000 + closing)
    assert len(layout["passages"]) >= 5000 and layout["page"]["elements"] < 150_000


def test_old_pages_keep_their_lines_and_their_closed_formatting():
    lines = "".join(f'<p><font color="#{number:06x}">Line {number}' for number in range(600))
    layout = lay_out(f"<p><b class=lead>Lead</b>{lines}")
    assert [row[1] for row in layout["passages"]] == ["Lead", *(f"Line {number}" for number in range(600))]
    assert layout["spans"][0][3:5] == ["b", "lead"] and layout["page"]["elements"] < 20_000


@pytest.mark.parametrize("parameter", ["start*=idna''a..b", "start*=%00''a", "start*=a; start*0=b"])
def test_a_parameter_that_the_email_package_cannot_decode(parameter):
    with pytest.raises(InputError, match="damaged Content-Type"):
        mhtml(top=f"; {parameter}")
