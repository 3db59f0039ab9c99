"""Carries out what the label page asks for."""

from __future__ import annotations

from typing import Any

from vbspider.errors import InputError
from vbspider.report.label.addresses import has_address
from vbspider.report.label.draft import Draft, PageState
from vbspider.report.label.entries import POST_PARTS
from vbspider.report.label.selection import Selection
from vbspider.report.label.session import LabelSession
from vbspider.schema.own import checked_name

NOT_UNDERSTOOD = "this change is not understood: reload the page"


def needs_address(session: LabelSession, number: int, state: PageState) -> bool:
    is_waived = session.folder.pages[number].path.parent in session.without_address
    return not (has_address(state.url) or is_waived)


async def apply(session: LabelSession, number: int, change: Any) -> int:
    """Gives the number of the page that changed. Raises InputError."""
    if change in ({"do": "undo"}, {"do": "redo"}):
        return session.step(back=change["do"] == "undo")
    folder, draft = session.folder, await session.draft(number)
    state, schema = draft.state, folder.schema
    match change:
        case {"do": "confirm"} if needs_address(session, number, state):
            raise InputError("give the page's address first: its corrections will apply to that site alone")
        case {"do": "address", "text": str(text)}:
            session.commit(number, session.readdressed(number, text))
        case {"do": "no_address"}:
            session.without_address.add(folder.pages[number].path.parent)
        case {"do": "type", "page_type": str(name)} if name in schema.types:
            session.commit(number, state if name == state.page_type else state.retyped(draft.type, schema.types[name]))
        case {"do": "add_type", "name": str(name)}:
            if (name := checked_name(name, "type")) in (*schema.types, "auto"):
                raise InputError(f"there is a type {name} already: choose it above, or give another name")
            added = schema.with_type(name)
            session.commit(number, state.retyped(draft.type, added.types[name]), added)
        case {"do": "add_field", "name": str(name), "kind": str(kind)}:
            if (name := checked_name(name, "field")) in (one.name for one in draft.type.taught_fields):
                raise InputError(f"{state.page_type} has a field {name} already: give another name")
            session.commit(number, state, schema.with_field(state.page_type, name, kind))
        case {"part": str()} | {"post": int()} if draft.type.posts_field:
            session.commit(number, _of_post(draft, change))
        case _:
            session.commit(number, _of_field(draft, change))
    return number


def _of_field(draft: Draft, change: Any) -> PageState:
    match change:
        case {"do": "confirm"}:
            return draft.confirm()
        case {"do": "forget", "field": str(name)}:
            return draft.forget(name)
        case {"field": str(name)} if name not in draft.entries:
            raise InputError(f"a {draft.type.name} page has no such field: reload the page")
        case {"do": "assign", "field": str(name)}:
            return draft.assign(name, Selection.checked(change, draft.reading))
        case {"do": "toggle", "field": str(name)}:
            return draft.toggle(name, Selection.checked(change, draft.reading))
        case {"do": "enter", "field": str(name), "text": str(text)}:
            return draft.enter(name, text)
        case {"do": "accept", "field": str(name)}:
            return draft.accept(name)
    raise InputError(NOT_UNDERSTOOD)


def _of_post(draft: Draft, change: Any) -> PageState:
    match change:
        case {"do": "remove", "post": int(post)}:
            return draft.remove_post(post)
        case {"do": "assign", "part": str(part), "post": int() | None as post} if part in POST_PARTS:
            return draft.assign_head(part, Selection.checked(change, draft.reading), post)
        case {"do": "enter", "part": str(part), "post": int(post), "text": str(text)} if part in POST_PARTS:
            return draft.enter_head(part, text, post)
    raise InputError(NOT_UNDERSTOOD)
