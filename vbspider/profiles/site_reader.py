"""One page beside its site's profile."""

from __future__ import annotations

from vbspider.labelling.choice import Answers
from vbspider.labelling.model import Model
from vbspider.labelling.places import number
from vbspider.labelling.task import Unit
from vbspider.profiles.mending import is_mended, mend, open_conventions
from vbspider.profiles.profile import frozen_profile
from vbspider.profiles.summarise import linked_addresses, rows_of, summarise
from vbspider.schema.items import Item


class SiteReader:
    """Takes over where the page has been read alone."""

    def __init__(self, profile: bytes, model: Model, odds: dict[str, float], item: Item, answers: Answers) -> None:
        self._profile, self._model, self._reading = frozen_profile(profile, model.version), model, answers.reading
        self._page = summarise(self._reading, odds, item, answers)
        self.evidence = self._profile.templates.evidence(self._page)
        values = [row.value for rows in self._page.rows.values() for row in rows]  # some are only declared
        self.wording = number(repr([values, [one.text for one in self._reading.passages]]))
        self.version = self._profile.versions.get(self.evidence.page_type, 0)
        self.overruled: list[str] = []

    def lesson(self) -> bytes | None:
        """The page's summary, unless the profile covers such pages."""
        if self._profile.covers(self._page, self.evidence):
            return None
        self._page.links = linked_addresses(self._reading)
        return self._page.dumps()

    def read_again(self, item: Item, answers: Answers) -> None:
        """The page has been read as the type that the profile gives it."""
        self._page = summarise(self._reading, self._page.odds, item, answers)

    def mend(self) -> bool:
        """Whether the reading's answers may have changed."""
        if not is_mended(self._profile, self._page, self.evidence):
            return False
        self.overruled = mend(self._model, self._reading, self._profile, self._page)
        return True

    def reasons(self, answers: Answers) -> dict[str, list[str]]:
        """The site's evidence in plain words, for the page's type and for each task."""
        reasons = {"page_type": self.evidence.reasons}
        fits = self.evidence.template is not None and self.evidence.page_type == self._page.read_as
        for task, votes in self._profile.votes_of(self._page.read_as) if fits else ():
            own = reasons[task.name] = []
            pages, trust = max((votes.known(row) for row in rows_of(task, answers) if row.chosen), default=(0, 0))
            if pages and task.unit is Unit.VALUE:
                own.append(f"Of {pages} pages of the site with this place, about {trust:.0%} have the value there")
            if task.name in self.overruled:
                own.append("The site's other pages overruled what this page gives alone")
        for name, value in open_conventions(self._profile, self._page).items() if fits else ():
            reasons.setdefault("conventions", []).append(f"The site's other pages give the {name} as {value}")
        return reasons
