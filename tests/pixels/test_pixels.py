"""The pixel path, on screenshots from a real browser."""

import asyncio
import io
import subprocess
import sys

import numpy as np
import pytest

pytest.importorskip("skimage", reason="needs the `pixels` extra")

from browsing import at_passage, browser_tab
from conftest import FETCHED_AT
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from stories import CSS, SENTENCES, headline, story

from vbspider.analysis import Options, trace
from vbspider.blocks.model import Passage
from vbspider.blocks.screenshot import TILE
from vbspider.blocks.tree import build_tree
from vbspider.errors import ModelError
from vbspider.fetch.styles import NoStyles
from vbspider.pixels.canvas import patches
from vbspider.pixels.classifier import FORMAT, KINDS, Classifier, load_classifier
from vbspider.pixels.features import GROUPS, NAMES, measure
from vbspider.pixels.verdicts import Verdict, classify, feed
from vbspider.report.stage import ScreenshotRenderer
from vbspider.saved import SavedPage

STYLE = f"<style>{CSS} nav {{ height: 200px }} nav a {{ display: block; font-size: 14px }}</style>"
STORY = story("Wendmouth", head=STYLE, links=["/a", "/b"]).replace(
    "</article>", '<img src="a.png" width=600 height=300><p hidden>Unseen note</p></article>'
)
PAGES = {
    "story": STORY,
    "dark": STORY.replace("</style>", "html { background: #000; color: #fff }</style>"),
    "tall": f'<!doctype html><body style="margin: 0"><div style="height: {TILE - 20}px"></div>'
    '<p style="margin: 0; font-size: 40px; color: #f00">Across two tiles</p><p style="margin-left: 3000px">Beside</p>',
    "empty": "<!doctype html>",
}


@pytest.fixture(scope="module")
def photographs():
    async def take():
        async with ScreenshotRenderer() as stage:
            return {
                name: await stage.photograph(SavedPage("https://site.example/quay", html, NoStyles(), FETCHED_AT))
                for name, html in PAGES.items()
            }

    return asyncio.run(take())


def features_by_text(snapshot, screenshot):
    found = [one for one in patches(build_tree(snapshot), screenshot) if isinstance(one.part, Passage)]
    return {one.part.text: dict(zip(NAMES, row, strict=True)) for one, row in zip(found, measure(found), strict=True)}


def test_the_shipped_classifier_knows_a_plain_story(photographs):
    snapshot, screenshot = photographs["story"]
    kinds = {getattr(one.part, "text", "picture"): one.kind for one in classify(build_tree(snapshot), screenshot)}
    assert kinds[headline("Wendmouth")] == "title"
    assert {kinds[sentence.format("Wendmouth")] for sentence in SENTENCES} == {"body"}
    assert (kinds["picture"], kinds["Section 0"]) == ("image", "link")
    assert "Unseen note" not in kinds


def test_a_dark_page_has_the_edges_of_a_light_one(photographs):
    light, dark = (features_by_text(*photographs[name])[headline("Wendmouth")] for name in ("story", "dark"))
    assert [dark[name] for name in GROUPS["edge"]] == pytest.approx([light[name] for name in GROUPS["edge"]], rel=0.2)
    assert dark["r_mean"] < 100 < light["r_mean"]


def test_a_block_is_measured_across_tiles_and_not_outside_the_screenshot(photographs):
    found = features_by_text(*photographs["tall"])
    assert list(found) == ["Across two tiles"]
    assert found["Across two tiles"]["ink_blueness"] < -100
    assert found["Across two tiles"]["canny_rows"] > 0.5


def test_a_page_without_text_has_no_verdicts(photographs):
    snapshot, screenshot = photographs["empty"]
    traced = trace(snapshot, Options())
    assert classify(traced.tree, screenshot) == []
    assert feed(traced, [], Options(), 1) is traced


@pytest.mark.parametrize(("weight", "kept"), [(0, True), (0.1, True), (1, False)])
def test_a_verdict_counts_by_its_weight(photographs, weight, kept):
    options, doubted = Options("news"), SENTENCES[1].format("Wendmouth")
    traced = trace(photographs["story"][0], options)
    passage = next(one for one in traced.tree.passages if one.text == doubted)
    item = feed(traced, [Verdict(passage, dict.fromkeys(KINDS, 0) | {"other": 1})], options, weight).analysis.item
    assert (doubted in item.content) is kept
    assert SENTENCES[0].format("Wendmouth") in item.content and item.title == headline("Wendmouth")


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(1, len(KINDS)))
def test_a_stored_forest_answers_as_scikit_learn_does(tmp_path_factory, seed, kinds):
    random, path = np.random.default_rng(seed), tmp_path_factory.mktemp("forest") / "forest.npz"
    taught, asked = random.normal(size=(2, 80, len(NAMES))).astype(np.float32)
    forest = RandomForestClassifier(4, min_samples_leaf=3, random_state=seed)
    forest.fit(taught, random.integers(len(KINDS) - kinds, len(KINDS), 80))
    path.write_bytes(Classifier.from_forest(forest).to_bytes())
    answers = load_classifier(path).probabilities(asked)
    assert answers[:, forest.classes_] == pytest.approx(forest.predict_proba(asked), abs=0.005)


def changed(**arrays):
    file = io.BytesIO()
    np.savez(file, **dict(np.load(io.BytesIO(load_classifier().to_bytes()))) | arrays)
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lambda: changed(format=FORMAT + 1), "later release"),
        (lambda: changed(names=["other"]), "other features"),
        (lambda: changed()[:5000], "damaged"),
        (lambda: b"", "damaged"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(tmp_path, data, message):
    (tmp_path / "forest.npz").write_bytes(data())
    with pytest.raises(ModelError, match=message):
        load_classifier(tmp_path / "forest.npz")


def test_the_report_shows_the_verdicts(run, tmp_path):
    (tmp_path / "story.html").write_text(STORY)
    assert run("vbspider", "inspect", "story.html", "--pixel-weight", "0.1").code == 0
    with browser_tab() as (tab, faults):
        tab.goto((tmp_path / "report.html").as_uri())
        tab.mouse.move(*at_passage(tab, headline("Wendmouth")))
        assert "looks like title" in tab.inner_text("#status")
        tab.click("[data-tab=pixels]")
        tab.locator("#pixels summary").first.click()
        assert headline("Wendmouth") in tab.inner_text("#pixels") and "makes up 0.1" in tab.inner_text("#pixels")
        tab.check("[data-layer=pixels]")
        assert tab.locator(".pixels .box").first.is_visible() and not faults


@pytest.mark.parametrize("weight", ["1.5", "-1", "nan"])
def test_a_weight_is_a_share(run, weight):
    outcome = run("vbspider", "inspect", "story.html", f"--pixel-weight={weight}")
    assert outcome.code == 1 and "from 0 to 1" in outcome.err


def test_without_the_extra_only_the_pixel_option_fails(tmp_path):
    (tmp_path / "story.html").write_text(STORY)
    script = "import sys, vbspider.cli; sys.modules.update(skimage=None, PIL=None); sys.exit(vbspider.cli.main())"

    def inspect(*options):
        command = [sys.executable, "-c", script, "inspect", "story.html", *options]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    refused = inspect("--pixels")
    assert refused.returncode == 1 and "'.[pixels]'" in refused.stderr and "Traceback" not in refused.stderr
    assert inspect().returncode == 0 and (tmp_path / "report.html").exists()
