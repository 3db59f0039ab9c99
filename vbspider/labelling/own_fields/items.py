"""Own types beside the built-in ones: which a page is, and its item with the user's fields."""

from __future__ import annotations

from collections.abc import Mapping

from vbspider.labelling.own_fields.evidence import PageEvidence
from vbspider.labelling.own_fields.proposal import Proposal
from vbspider.labelling.own_fields.taught import LEAST, FieldVerdict, TaughtType, TypeReader
from vbspider.labelling.reading import Reading
from vbspider.schema.items import Item
from vbspider.schema.own import Schema
from vbspider.values.by_kind import FINDERS
from vbspider.values.plain_markdown import plain_markdown

ALWAYS_THERE = ("title", "content")  # where the taught model finds none, the shipped model's stays


class OwnReader:
    """Needs a reading that has been through the focus step."""

    def __init__(self, reading: Reading, schema: Schema, taught: Mapping[str, TaughtType]) -> None:
        self._evidence = PageEvidence(reading)
        self._readers = {
            name: TypeReader(self._evidence, schema.types[name], taught.get(name) or TaughtType())
            for name, _ in schema.tables
        }

    def probabilities(self, built_in: dict[str, float]) -> dict[str, float]:
        """Of all types, given those of the built-in ones among themselves."""
        readers = (one for one in self._readers.values() if one.page_type.taught)
        own = {one.page_type.name: one.probability(built_in) for one in readers}
        # A new type wins exactly when it is likelier than not, however the built-in types divide among themselves.
        odds = {name: max(built_in.values()) * chance / max(1 - chance, 1e-6) for name, chance in own.items()}
        total = 1 + sum(odds.values())
        return {name: one / total for name, one in (built_in | odds).items()}

    def verdicts(self, page_type: str) -> dict[str, FieldVerdict]:
        reader = self._readers.get(page_type)
        found = {one.name: reader.verdict(one) for one in reader.page_type.taught_fields} if reader else {}
        return {name: verdict for name, verdict in found.items() if verdict}

    def chosen(self, page_type: str) -> dict[str, Proposal]:
        return {
            name: one.values[0].proposal for name, one in self.verdicts(page_type).items() if one.confidence >= LEAST
        }

    def reasons(self, verdict: FieldVerdict, proposal: Proposal) -> list[tuple[str, float]]:
        return verdict.ranker.reasons(self._evidence, proposal)

    def extended(self, item: Item, page_type: str) -> Item:
        """The built-in item as one of this type, with the user's fields."""
        if not (reader := self._readers.get(page_type)):
            return item
        own = reader.page_type.item(**vars(item))
        own.page_type = page_type
        verdicts, chosen = self.verdicts(page_type), self.chosen(page_type)
        for name, verdict in verdicts.items():
            if name in chosen:
                setattr(own, name, chosen[name].value)
                own.confidence[name] = round(verdict.confidence, 3)
                if reader.page_type.fields[name].kind in FINDERS:
                    own.raw[name] = chosen[name].text
            elif hasattr(item, name) and name not in ALWAYS_THERE:
                setattr(own, name, [] if isinstance(getattr(own, name), list) else None)
                own.confidence.pop(name, None)
        if "content" in chosen:
            own.content_markdown = plain_markdown(chosen["content"].value)
        return own
