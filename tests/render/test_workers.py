"""Pages that share a worker's batch share nothing else."""

import asyncio

from conftest import FETCHED_AT, PATIENCE
from hostile import article, headline
from hypothesis import given
from hypothesis import strategies as st

from vbspider.blocks.snapshot import Snapshot
from vbspider.labelling.steps import in_turns
from vbspider.runtime.jobs import Job
from vbspider.runtime.workers import Workers

TOWNS = ["Alby", "Brack", "Corven", "Dunmore", "Eskdale"]


def job(town, layout=""):
    return Job(Snapshot(f"https://site.example/{town}", FETCHED_AT, layout), "news", html=article(town))


class Fatal(str):
    """Markup that ends the process which unpacks it."""

    def __reduce__(self):
        return exec, ("import os; os._exit(1)",)


def outcomes(jobs, *, together=True):
    async def main():
        pool = Workers(1, None, None, PATIENCE)
        try:
            if together:
                return await asyncio.gather(*map(pool.analyse, jobs), return_exceptions=True)
            return [await pool.analyse(one) for one in jobs]
        finally:
            pool.close()

    return [getattr(result, "reason", None) or result.item for result in asyncio.run(main())]


def test_a_batch_gives_the_items_of_its_pages_alone():
    jobs = list(map(job, TOWNS))
    assert outcomes(jobs) == outcomes(jobs, together=False)


def test_a_page_that_fails_or_ends_its_worker_costs_no_other():
    fatal = job("Corven")._replace(html=Fatal("<p>"))
    found = outcomes([job("Alby"), job("Brack", layout="{}"), fatal, job("Dunmore")])
    assert [one if isinstance(one, str) else one.title for one in found] == [
        headline("Alby"),
        "analysis",
        "crash",
        headline("Dunmore"),
    ]


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans())))
def test_works_of_any_length_keep_their_order(plans):
    def work(number, steps, fails):
        yield from [None] * steps
        if fails:
            raise ValueError(number)
        return number

    results = in_turns([work(number, *plan) for number, plan in enumerate(plans)])
    assert [isinstance(one, ValueError) for one in results] == [fails for _, fails in plans]
    assert [one.args[0] if isinstance(one, ValueError) else one for one in results] == list(range(len(plans)))
