"""Schema files: TOML with a table for each page type, and a kind for each field. A model folder carries one."""

from __future__ import annotations

import codecs
import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path

from vbspider.errors import InputError, ModelError
from vbspider.schema.own import BUILT_IN, Schema, checked_name

SCHEMA_FILE = "schema.toml"  # in a model folder, and beside a label file
HEADER = re.compile(r"""\s*\[+\s*["']?([^]"']*)["']?\s*\]""")
KEY = re.compile(r"""\s*["']?([^="'#]+?)["']?\s*=""")
# TOML wants quotes around a name such as 价格, which few would expect.
BARE_NAME = re.compile(r"^([ \t]*\[?[ \t]*)(\w+)(?=[ \t]*[=\]])", re.MULTILINE)
TOML_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")


def read_schema(path: Path) -> Schema:
    """Raises InputError, which names the line and the cause."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    return parse_schema(_decoded(data), str(path))


def parse_schema(text: str, source: str) -> Schema:
    lines = text.replace("\r\n", "\n").split("\n")
    try:
        tables = tomllib.loads(BARE_NAME.sub(r'\1"\2"', "\n".join(lines)))
    except tomllib.TOMLDecodeError as error:
        place = TOML_PLACE.search(str(error))
        number = int(place[1]) if place and place[1] else len(text.rstrip().split("\n"))
        raise InputError(
            f"{source}, line {number}: {lines[number - 1].strip()!r} is not TOML ({TOML_PLACE.sub('', str(error))}). "
            'Write each [type] once, and under it lines like name = "text"'
        ) from None
    schema = BUILT_IN
    for page_type, fields in tables.items():
        name = None
        try:
            if not isinstance(fields, dict):
                raise InputError(f"{page_type} belongs to no page type: put a line like [product] above it")
            schema = schema.with_type(page_type)
            for name, kind in fields.items():
                if checked_name(name, "field") in dict(dict(schema.tables)[checked_name(page_type, "type")]):
                    raise InputError(f"{name} is declared twice: letter case does not count")
                schema = schema.with_field(page_type, name, kind)
        except InputError as error:
            raise InputError(f"{source}, line {_line_of(lines, page_type, name)}: {error}") from None
    return schema


def schema_text(schema: Schema) -> str:
    def key(name: str) -> str:
        return name if name.isascii() else f'"{name}"'

    return "\n".join(
        f"[{key(page_type)}]\n" + "".join(f'{key(name)} = "{kind}"\n' for name, kind in own)
        for page_type, own in schema.tables
    )


def write_schema(schema: Schema, path: Path) -> None:
    """A file to which the schema only adds keeps its comments. It is either the old one or the whole new one."""
    text = schema_text(schema)
    with suppress(OSError, InputError):
        if parse_schema(kept := _extended(_decoded(path.read_bytes()), schema), "") == schema:
            text = kept
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def _extended(text: str, schema: Schema) -> str:
    lines, old = text.rstrip().splitlines(), dict(parse_schema(text, "").tables)
    for page_type, own in schema.tables:
        added = tuple(one for one in own if one not in old.get(page_type, ()))
        header, *new = schema_text(Schema(((page_type, added),))).splitlines()
        if page_type not in old:
            lines += ["", header, *new]
            continue
        table, end = None, len(lines)
        for number, line in enumerate(lines, 1):
            table = found[1].strip().lower() if (found := HEADER.match(line)) else table
            if table == page_type and (found or KEY.match(line)):
                end = number
        lines[end:end] = new
    return "\n".join(lines).lstrip("\n") + "\n"


def schema_beside(labels: Path) -> Path:
    """Where a label file's schema is, unless --schema says otherwise."""
    return labels.with_name(SCHEMA_FILE)


def model_schema(folder: str | os.PathLike[str] | None) -> Schema:
    """That of a model folder, without loading the model. Raises ModelError."""
    if not folder or not (path := Path(folder) / SCHEMA_FILE).is_file():
        return BUILT_IN
    try:
        return read_schema(path)
    except InputError as error:
        raise ModelError(f"the model is damaged ({error}): copy it again, or retrain it") from None


def _decoded(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("gb18030", "replace")


def _line_of(lines: list[str], page_type: str, name: str | None) -> int:
    """Of a field, or else of its type."""
    table, fallback = None, 0
    for number, line in enumerate(lines, 1):
        if header := HEADER.match(line):
            table = header[1].strip()
        key = KEY.match(line)
        if key and table == page_type and key[1] == name:
            return number
        if not fallback and page_type in ((table or "").partition(".")[0], key and key[1].partition(".")[0]):
            fallback = number
    return fallback or 1
