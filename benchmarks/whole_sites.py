"""Item F1 on real whole sites, each crawled from its home page, by the sites' own scorer.

python benchmarks/whole_sites.py SHARED            # all sites, with and without learning
python benchmarks/whole_sites.py SHARED --check    # the dev sites; fail if the docs say otherwise
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from statistics import fmean

DOCS = Path(__file__).parents[1] / "docs" / "figures.md"
TOLERANCE = 0.015  # the order of a crawl, fonts and browser versions move a few items
GOOD, MOST_LOSS = 0.95, 0.03
SITE_LINE = re.compile(r"^([a-z]\w*) +F1 ([\d.]+)  found (\d+)/(\d+)  junk (\d+)  duplicates (\d+)(.*)", re.MULTILINE)


def crawl(shared, *options):
    """Each site's line of the scorer's output, by name."""
    command = [sys.executable, shared / "tools/sites.py", shared / "sites", *options]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    print(output, file=sys.stderr)
    return {found[1]: found for found in SITE_LINE.finditer(output)}


def mean_f1(lines):
    return fmean(float(line[2]) for line in lines)


def row(title, learnt, alone):
    def cells(lines):
        junk, missed = sum(int(one[5]) + int(one[6]) for one in lines), sum(int(one[4]) - int(one[3]) for one in lines)
        return f"{mean_f1(lines):.3f} | {sum(float(one[2]) >= GOOD for one in lines)} | {junk} | {missed}"

    return f"| {title} | {len(learnt)} | {cells(learnt)} | {cells(alone)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path, help="the folder with sites/ and tools/")
    parser.add_argument("--check", action="store_true")
    args = parser.parse_args()
    if args.check:
        got = mean_f1(crawl(args.shared, "--split", "dev").values())
        said = re.search(r"^\| `dev` \| \d+ \| ([\d.]+) \|", DOCS.read_text(), re.MULTILINE)
        sys.exit(None if said and abs(float(said[1]) - got) <= TOLERANCE else f"{DOCS} lacks the dev sites' {got:.3f}")
    sites = [json.loads(line) for line in (args.shared / "sites/sites.jsonl").read_text().splitlines()]
    learnt, alone = crawl(args.shared), crawl(args.shared, "--options=--no-learn")
    groups = {"all": sites} | {
        f"`{split}`": [one for one in sites if one["split"] == split] for split in ("dev", "train")
    }
    groups |= {
        kind: [one for one in sites if one["page_type"] == kind] for kind in ("product", "news", "thread", "paper")
    }
    for title, group in groups.items():
        print(row(title, *([lines[one["name"]] for one in group] for lines in (learnt, alone))))
    if harmed := [name for name in learnt if float(learnt[name][2]) <= float(alone[name][2]) - MOST_LOSS]:
        sys.exit(f"Learning costs {MOST_LOSS} or more on " + ", ".join(harmed))


if __name__ == "__main__":
    main()
