"""A listing's entries."""

from vbspider.labelling.finders.finder import Finder

FINDERS: dict[str, Finder] = {}
