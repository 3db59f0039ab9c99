"""How much three labelled pages mend: `python -m benchmarks.teaching ../shared [NAME or SPLIT...] [-v]`.

On each real site, it labels three pages as a user would: those that show the site's commonest faults, with all their
fields. It then counts the wrong values on the site's other pages that come right, and the right ones that break. A
page's type counts by itself. It does so twice: for pages that are read alone, and with the profile that a crawl learns.
"""

import argparse
import importlib
import json
import sys
from collections import Counter, defaultdict
from dataclasses import asdict
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from vbspider.analysis import Options, analyse
from vbspider.datasets.labels import read_labels
from vbspider.datasets.snapshots import render_all
from vbspider.labelling.model import load_model
from vbspider.profiles.review import review
from vbspider.training.corrections import train_corrections
from vbspider.training.examples import examples

LABELLED = 3
TYPE = "page_type"
TODAY = date.today().isoformat()  # an archive's files are older than the dates on their pages


class Site:
    """`measure` is the module that scores crawls of these sites."""

    scratch = TemporaryDirectory()

    def __init__(self, measure, about, folder):
        self.measure, self.type = measure, about["page_type"]
        self.truth = measure.unpack(folder / f"{about['name']}.tar.xz", root := Path(self.scratch.name, about["name"]))
        lines = [
            measure.label_line(about, page) | {"page": page["path"][1:], "fetched_at": TODAY} for page in self.truth
        ]
        (root / "site/labels.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        self.pages = read_labels(root / "site/labels.jsonl")
        self.snapshots = render_all(self.pages)

    def read(self, model, *, learns):
        def analysed(at, profile):
            return analyse(self.snapshots[at], Options(self.type, model, profile=profile))

        numbers = [at for at, snapshot in enumerate(self.snapshots) if snapshot]
        found = {at: analysed(at, b"" if learns else None) for at in numbers}
        if learns:
            summaries = {at: one.site.summary for at, one in found.items() if one.site}
            profile, reviews = review(b"", list(summaries.values()), load_model(model).version)
            pairs = zip(summaries, reviews, strict=True)
            found |= {at: analysed(at, profile) for at, one in pairs if one.odds or one.is_mended}
        return {at: self.judged(self.truth[at], one) for at, one in found.items()}

    def judged(self, truth, analysis):
        """For each labelled field: whether it is right, and what came out."""
        item = json.loads(json.dumps(asdict(analysis.item), default=str))
        verdicts = {TYPE: ((analysis.detected == self.type) == bool(truth["thing"]), analysis.detected)}
        for name, accepted in truth["fields"].items() if truth["thing"] else ():
            answer = self.measure.answer_of(name, item)
            verdicts[name] = any(self.measure.is_right(name, one, answer) for one in accepted), answer
        return verdicts

    def thing(self, at):
        return self.truth[at]["thing"]

    def pick(self, verdicts):
        """Each next page shows the most faults, and a fault counts less each time that it has been shown."""
        wrong = {at: {name for name, (right, _) in own.items() if not right} for at, own in verdicts.items()}
        wrong = {at: names for at, names in wrong.items() if self.truth[at]["thing"]}
        worth, picked = Counter(name for names in wrong.values() for name in names), []
        for _ in range(LABELLED if worth else 0):
            picked.append(at := max(wrong, key=lambda at: sum(worth[name] for name in wrong[at])))
            for name in wrong[at]:
                worth[name] /= 4
            wrong = {other: names for other, names in wrong.items() if self.thing(other) != self.thing(at)}
        return picked

    def teach(self, *, learns, verbose):
        before, counts = self.read(None, learns=learns), defaultdict(Counter)
        if not (picked := self.pick(before)):
            return counts
        taught = [one for at in picked for one in examples(self.pages[at], self.snapshots[at], copies=False)]
        with TemporaryDirectory() as folder:
            train_corrections(load_model(), taught).save(Path(folder))
            after = self.read(folder, learns=learns)
        for at, verdicts in after.items():
            for name, (right, answer) in verdicts.items():
                was_right, is_thing = before[at][name][0], self.truth[at]["thing"]
                if at in picked:
                    counts[name].update(labelled=1, unmet=int(not right))
                elif self.thing(at) in map(self.thing, picked):
                    continue  # a labelled page at another address
                elif was_right:
                    counts[name].update(right=1, broken=int(not right))
                elif is_thing:  # no page that is wrongly taken for a thing was labelled
                    counts[name].update(wrong=1, mended=int(right))
                if verbose and not right and (is_thing or was_right):
                    state = "labelled" if at in picked else "broken" if was_right else "still wrong"
                    wanted = self.truth[at].get("fields", {}).get(name, [self.type])[0]
                    print(f"    {state}: {name} of {self.truth[at]['path']} is {answer!r:.90}, not {wanted!r:.90}")
        return counts


def line(name, one):
    return (
        f"  {name:18} {one['mended']} of {one['wrong']} mended, {one['broken']} of {one['right']} broken, "
        f"{one['unmet']} of {one['labelled']} labels not met"
    )


def report(sites, *, learns, verbose):
    print("With the crawl's profile" if learns else "Pages read alone")
    totals = defaultdict(Counter)
    for name, site in sites:
        if counts := site.teach(learns=learns, verbose=verbose):
            print(line(name, sum(counts.values(), Counter())), flush=True)
        for field, one in counts.items():
            totals[field] += one
    print(*(line(field, one) for field, one in sorted(totals.items())), sep="\n")
    print(line("all values", sum((one for field, one in totals.items() if field != TYPE), Counter())))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("-v", action="store_true", help="list what stays wrong and what breaks")
    args = parser.parse_args()
    sys.path.append(str(args.shared / "tools"))
    measure, folder = importlib.import_module("sites"), args.shared / "sites"
    chosen = [
        one
        for one in measure.read_lines(folder / "sites.jsonl")
        if not args.names or {one["name"], one["split"]} & {*args.names}
    ]
    for learns in (False, True):
        report(((one["name"], Site(measure, one, folder)) for one in chosen), learns=learns, verbose=args.v)


if __name__ == "__main__":
    main()
