"""`vbspider json-schema`: the shape of the items, for whoever loads a feed."""

import argparse
import sys

import orjson

from vbspider.errors import InputError
from vbspider.labelling.model import load_model
from vbspider.schema.json_schema import feed_schema, item_schema


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--type", type=str.lower, default="auto", help="one page type (default: auto, which is any)")
    parser.add_argument("--model", metavar="MODEL_DIR", help="with the fields and types that this model was taught")


def run(args: argparse.Namespace) -> int:
    types = load_model(args.model).schema.types
    if args.type != "auto" and args.type not in types:
        raise InputError(f"{args.type!r} is not a page type: use one of {', '.join(types)}")
    schema = feed_schema(types.values()) if args.type == "auto" else item_schema(types[args.type])
    sys.stdout.buffer.write(orjson.dumps(schema, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    return 0
