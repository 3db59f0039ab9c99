"""The ablation of looks on shops."""

from conftest import CHECKOUT

from benchmarks.comparison.looks import tables, without_stylesheets
from vbspider.blocks.tree import build_tree
from vbspider.datasets.labels import read_labels
from vbspider.saved import read_page

LABELS = CHECKOUT / "sample_sites/labels.jsonl"


def test_a_page_without_its_stylesheets_keeps_its_text_and_loses_its_looks(render, tmp_path):
    def price_size(page):
        saved = read_page(page.path, page.url, root=page.root)
        [price] = [one for one in build_tree(render(saved.html, page.url, saved.styles)).passages if "$28" in one.text]
        return price.box[3] - price.box[1]

    [page] = [page for page in read_labels(LABELS) if page.url.endswith("glass-carafe.html")]
    [stripped] = without_stylesheets([page], tmp_path)
    assert price_size(page) > price_size(stripped) > 0


def test_a_table_has_a_column_with_and_a_column_without_stylesheets():
    [table] = tables([LABELS], None, retrain=False)
    rows = {line.split()[1]: line.strip("| ").split(" | ")[1:] for line in table.splitlines()[4:]}
    assert "| the model | without stylesheets |" in table
    assert len(rows["price"]) == len(rows["mean"]) == 2 and float(rows["price"][0]) > 0.9
