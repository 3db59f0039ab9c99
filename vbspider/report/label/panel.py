"""A draft as the plain data from which the label page draws its rows."""

from __future__ import annotations

from typing import Any

from vbspider.report.fields import picture_boxes
from vbspider.report.label.draft import Draft
from vbspider.report.label.entries import POST_PARTS, box_text, has_post_keys, is_entries, is_main, is_typable
from vbspider.report.label.places import marks_of
from vbspider.report.label.posts import MarkedPost
from vbspider.report.label.selection import PICTURES
from vbspider.report.values import as_text
from vbspider.schema.fields import Kind

Row = dict[str, Any]
POST_PREVIEW = 300  # characters


def describe_draft(draft: Draft) -> Row:
    state = draft.state
    return {
        "page_type": state.page_type,
        "confirmed": state.confirmed,
        "fields": [_field(draft, name) for name in draft.entries],
        # No label is hidden, also if the file has it from elsewhere.
        "others": [
            {"name": name, "value": as_text(value)} for name, value in state.labels.items() if name not in draft.entries
        ],
        "posts": [_post(draft, post) for post in draft.posts],
        "post_keys": {part: one.key for part, one in POST_PARTS.items() if has_post_keys(draft.type)},
    }


def _field(draft: Draft, name: str) -> Row:
    field, value = draft.entries[name], draft.value(name)
    is_posts = field.kind is Kind.POSTS
    passages = () if is_posts else draft.passages(name)
    return {
        "name": name,
        "kind": field.kind,
        "key": field.key,
        "main": is_main(field),
        "typable": is_typable(field),
        "selectable": is_typable(field) or is_entries(field),
        "saved": name in draft.state.labels,
        "value": "" if is_posts else box_text(field, value),
        "marks": marks_of(field, value, passages, draft.reading) if passages else [],
        "boxes": picture_boxes(draft.trace, value) if field.kind in PICTURES else [],
    }


def _post(draft: Draft, post: MarkedPost) -> Row:
    heads = {
        part: {
            "value": box_text(field, post.label.get(part)),
            "marks": marks_of(
                field, post.label.get(part), [post.heads[part]] if part in post.heads else [], draft.reading
            ),
        }
        for part, field in POST_PARTS.items()
    }
    text = " ".join(post.label.get("content", "").split())
    return {"text": text[:POST_PREVIEW], "passages": post.text, "waiting": post.is_waiting, "heads": heads}
