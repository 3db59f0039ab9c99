"""The fields that every item has, and the pages that have no more."""

from __future__ import annotations

from typing import Any

from vbspider.schema.items import PageItem
from vbspider.labelling.body import BODY
from vbspider.labelling.choice import Answers
from vbspider.labelling.fields.title import TITLE
from vbspider.labelling.markdown import write
from vbspider.labelling.reading import Reading


def declared_fields(reading: Reading) -> dict[str, Any]:
    declared = reading.declared
    keywords = declared.claims("keywords")
    return {
        "url": reading.url,
        "canonical_url": reading.address(declared.first("canonical")),
        "site_name": declared.first("site_name") or declared.first("publisher"),
        "language": reading.language and reading.language.partition("-")[0],
        "description": declared.first("description"),
        "keywords": [claim.value for claim in keywords if claim.source == keywords[0].source],
        "image": reading.address(declared.first("image")),
    }


def common_fields(answers: Answers) -> dict[str, Any]:
    text, markdown = write(answers.reading, answers.rows(BODY, "content", "content_markdown"))
    return declared_fields(answers.reading) | {"content": text or None, "content_markdown": markdown or None}


def assemble_page(answers: Answers) -> PageItem:
    return PageItem(**common_fields(answers), page_type=answers.reading.page_type, title=answers.value(TITLE))
