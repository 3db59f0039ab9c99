"""How much three labelled pages teach: `python -m benchmarks.teaching LABELS.jsonl`.

Takes each site's pages of one type where the shipped model gets a field wrong on four or more. Trains on three of the
wrong ones, and counts how many of the other wrong values come out right, and how many right values break. The corpus
has few such sites, so it also takes generated ones that the model has not seen.
"""

import sys
import time
from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from training_data.generate import generate
from vbspider.analysis import Options, analyse
from vbspider.datasets.labels import read_labels
from vbspider.datasets.measures import tally_page
from vbspider.datasets.snapshots import render_all
from vbspider.labelling.model import load_model
from vbspider.training.corrections import train_corrections
from vbspider.training.examples import examples

UNTAUGHT = ("snippets", "out_of_stock", "post_author", "post_date", "currency", "gtin")  # follow from other fields
SEED, PER_SITE = 7, 10


def verdicts(page, snapshot, model=None):
    item = asdict(analyse(snapshot, Options("auto", model)).item)
    tallies = tally_page(page.labels, page.page_type, item)
    return {
        name: one.f1 >= 0.9 or not (one.spurious or one.missed)
        for name, one in tallies
        if name not in UNTAUGHT and not name.startswith("comment_")
    }


def teach(pages, totals):
    before = [verdicts(*pair) for pair in pages]
    wrong = Counter(name for one in before for name, right in one.items() if not right)
    faults = {name for name, count in wrong.items() if count > 3}
    if not faults:
        return 0
    taught = sorted(range(len(pages)), key=lambda at: sum(before[at].get(name, True) for name in faults))[:3]
    started = time.monotonic()
    model = train_corrections(load_model(), [one for at in taught for one in examples(*pages[at], copies=False)])
    seconds = time.monotonic() - started
    with TemporaryDirectory() as folder:
        model.save(Path(folder))
        for at in set(range(len(pages))) - set(taught):
            for name, right in verdicts(*pages[at], folder).items():
                if before[at].get(name):  # an entry's name has a verdict only if some entry was found
                    totals[name].update(right=1, broken=int(not right))
                elif name in faults:
                    totals[name].update(wrong=1, fixed=int(right))
    return seconds


def report(name, labels):
    pages, rendered, totals = read_labels(labels), defaultdict(list), defaultdict(Counter)
    counts = Counter((page.site, page.page_type) for page in pages)
    pages = [page for page in pages if counts[page.site, page.page_type] > 3]
    for page, snapshot in zip(pages, render_all(pages), strict=True):
        if snapshot:
            rendered[page.site, page.page_type].append((page, snapshot))
    times = list(filter(None, (teach(own, totals) for own in rendered.values())))
    print(f"{name}: {len(times)} sites, at most {max(times):.1f} s of training")
    for field, one in {**totals, "all": sum(totals.values(), Counter())}.items():
        if one["wrong"] or one["broken"]:
            print(f"  {field}: {one['fixed']} of {one['wrong']} fixed, {one['broken']} of {one['right']} broken")


def main():
    report("The corpus", Path(sys.argv[1]))
    with TemporaryDirectory() as folder:
        generate(Path(folder), SEED, PER_SITE)
        report("Generated", Path(folder, "labels.jsonl"))


if __name__ == "__main__":
    main()
