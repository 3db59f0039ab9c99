"""Write seeded shop pages in real themes, and their labels: python -m training_data.themes OUT_DIR"""

import argparse
import sys
from pathlib import Path

from training_data.themes.declarations import read_themes
from training_data.themes.packages import ThemeError
from training_data.themes.pages import write_pages


def main() -> None:
    themes = {theme.name: theme for theme in read_themes()}
    parser = argparse.ArgumentParser(prog="python -m training_data.themes", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="OUT_DIR")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other shops")
    parser.add_argument("--theme", action="append", choices=themes, help="only this theme; may be repeated")
    parser.add_argument("--check", action="store_true", help="lay the pages out, and list the labels that do not show")
    args = parser.parse_args()
    try:
        number = write_pages(args.folder, [themes[name] for name in args.theme or themes], args.seed)
    except (ThemeError, OSError) as error:
        sys.exit(f"error: {error}")
    print(f"Wrote {number} pages to {args.folder}")
    if args.check:
        from training_data.themes.check import unseen_labels  # slow to import

        sys.exit("\n".join(unseen_labels(args.folder / "labels.jsonl")) or None)


if __name__ == "__main__":
    main()
