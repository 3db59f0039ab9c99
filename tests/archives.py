"""Small WARC files, and the stylesheets of a saved page."""

import asyncio
import io

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

SITE = "https://site.example"


def sheet(page, url):
    found = asyncio.run(page.styles.get(url))
    return found and found.text


def warc(*records, packed=False):
    out = io.BytesIO()
    writer = WARCWriter(out, gzip=packed)
    for path, status, headers, body in records:
        http = StatusAndHeaders(status, list(headers.items()), "HTTP/1.1")
        dated = {"WARC-Date": "2024-05-06T07:08:09Z"}
        writer.write_record(
            writer.create_warc_record(
                SITE + path, "response", io.BytesIO(body), http_headers=http, warc_headers_dict=dated
            )
        )
    return out.getvalue()


def html(path, body=b"<p>text"):
    return path, "200 OK", {"Content-Type": "text/html"}, body


def css(path, body):
    return path, "200 OK", {"Content-Type": "text/css"}, body
