"""What a scholarly paper has beside its byline."""

from __future__ import annotations

import re

from vbspider.labelling.fields.facts import DOI_TASK, JOURNAL
from vbspider.labelling.fields.keywords import KEYWORDS
from vbspider.labelling.fields.stretches import ABSTRACT
from vbspider.labelling.finders.finder import Finder, answer_of
from vbspider.labelling.reading import Reading

PDF = re.compile(r"(?<![a-z])e?pdf(?![a-z])|全文下载|下载全文", re.IGNORECASE)
NOT_THE_PAPER = re.compile(
    r"suppl|guide|instruction|template|policy|copyright|flyer|appendix|附件|须知|模板|协议", re.IGNORECASE
)
NEAR = 80  # passages from the headline; further down, PDF links belong to the references


def _pdf_url(reading: Reading) -> str | None:
    if declared := reading.address(reading.declared.first("pdf_url")):
        return declared
    found = []
    for passage in reading.passages[max(reading.headline - NEAR, 0) : reading.headline + NEAR]:
        for span in passage.spans if len(passage.text) < 150 else ():
            text = passage.text[span.start : span.end]
            hits = bool(PDF.search(text)) + bool(PDF.search(span.href))
            if (
                hits
                and not span.href.startswith("#")
                and not NOT_THE_PAPER.search(text + span.href)
                and (url := reading.address(span.href))
            ):
                found.append((-hits, abs(passage.index - reading.headline), url))
    return min(found)[2] if found else None


FINDERS = {
    **{task.name: answer_of(task) for task in (ABSTRACT, KEYWORDS, JOURNAL, DOI_TASK)},
    "pdf_url": Finder(lambda answers: {"pdf_url": _pdf_url(answers.reading)}),
}
