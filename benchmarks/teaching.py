"""How much three labelled pages teach: `python benchmarks/teaching.py LABELS.jsonl`.

Takes each site with four or more pages on which the shipped model gets some field wrong on most pages. Trains on three
of the wrong ones, and counts how many of the other wrong ones come out right, and how many right values break.
"""

import sys
import time
from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from vbspider.analysis import Options, analyse
from vbspider.evaluation.measures import tally_page
from vbspider.labelling.model import load_model
from vbspider.training.corrections import train_corrections
from vbspider.training.examples import examples
from vbspider.training.labels import read_labels
from vbspider.training.snapshots import render_all

UNTAUGHT = ("snippets", "out_of_stock", "post_author", "post_date", "currency", "gtin")  # follow from other fields


def verdicts(page, snapshot, model=None):
    item = asdict(analyse(snapshot, Options("auto", model)).item)
    tallies = tally_page(page.labels, page.page_type, item)
    return {name: one.f1 >= 0.9 or not (one.spurious or one.missed) for name, one in tallies if name not in UNTAUGHT}


def teach(site, pages, totals):
    before = [verdicts(*pair) for pair in pages]
    wrong = Counter(name for one in before for name, right in one.items() if not right)
    faults = {name for name, count in wrong.items() if count > 3 and 2 * count > sum(name in one for one in before)}
    if not faults:
        return
    taught = sorted(range(len(pages)), key=lambda at: sum(before[at].get(name, True) for name in faults))[:3]
    started = time.monotonic()
    model = train_corrections(load_model(), [one for at in taught for one in examples(*pages[at], copies=False)])
    totals["slowest"] = max(totals["slowest"], time.monotonic() - started)
    counts = Counter()
    with TemporaryDirectory() as folder:
        model.save(Path(folder))
        for at in set(range(len(pages))) - set(taught):
            for name, right in verdicts(*pages[at], folder).items():
                if before[at][name]:
                    counts.update(right=1, broken=not right)
                elif name in faults:
                    counts.update(wrong=1, fixed=right)
    totals.update(counts, sites=1)
    print(
        f"{site}: {', '.join(sorted(faults))}: {counts['fixed']} of {counts['wrong']} fixed, {counts['broken']} broken"
    )


def main():
    sites, totals = defaultdict(list), Counter()
    for page in read_labels(Path(sys.argv[1])):
        sites[page.site].append(page)
    for site, pages in sites.items():
        if len(pages) > 3:
            teach(site, [pair for pair in zip(pages, render_all(pages), strict=True) if pair[1]], totals)
    print(
        f"{totals['sites']} sites: {totals['fixed']} of {totals['wrong']} wrong values fixed, "
        f"{totals['broken']} of {totals['right']} right values broken, at most {totals['slowest']:.1f} s of training"
    )


if __name__ == "__main__":
    main()
