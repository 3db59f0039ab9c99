"""A pytest plugin that marks the tests that need no browser as `quick`, and gives them stored snapshots."""

import pytest
from hypothesis import is_hypothesis_test
from stored_snapshots import REFRESH, TESTS, StoredRenderer, file_of, module_of, read_pages, stored_files, write_pages

QUICK_FOLDERS = {"blocks", "datasets", "fetch", "labelling", "schema", "values"}  # elsewhere, set the mark by hand
SLOW_FIXTURES = {"run", "extractor"}  # they start a browser of their own


def is_quick(item):
    if not item.path.is_relative_to(TESTS):
        return True  # a doctest
    fixtures = set(getattr(item, "fixturenames", ()))
    # Hypothesis makes other pages with each of its releases, so they cannot be stored.
    makes_pages = "render" in fixtures and is_hypothesis_test(item.obj)
    return item.path.relative_to(TESTS).parts[0] in QUICK_FOLDERS and not makes_pages and not fixtures & SLOW_FIXTURES


class QuickTests:
    def __init__(self, config, browser):
        self._storing = config.getoption("--store-snapshots")
        if self._storing and (config.getoption("-k") or any("::" in one for one in config.args)):
            raise pytest.UsageError("--store-snapshots rewrites a whole module's snapshots: name files or folders")
        self.browser = browser
        self.renderer = browser  # that of the running test
        self._stores = {}

    @pytest.hookimpl(tryfirst=True)  # before -m selects
    def pytest_collection_modifyitems(self, items):
        for item in filter(is_quick, items):
            item.add_marker("quick")
        if self._storing:
            items[:] = filter(_uses_store, items)

    @pytest.hookimpl(tryfirst=True)  # before the fixtures are made
    def pytest_runtest_setup(self, item):
        self.renderer = self._store(file_of(item.path)) if _uses_store(item) else self.browser

    def _store(self, file):
        if file not in self._stores:
            self._stores[file] = StoredRenderer(self.browser, () if self._storing else read_pages(file))
        return self._stores[file]

    def pytest_sessionfinish(self, exitstatus):
        if self._storing and exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            for file, store in self._stores.items():
                if store.rendered:
                    write_pages(file, store.rendered)
            for file in stored_files():
                if not module_of(file).exists():
                    file.unlink()

    def pytest_terminal_summary(self, terminalreporter):
        if count := sum(len(store.rendered) for store in self._stores.values()):
            advice = "Stored." if self._storing else f"To store their snapshots, run `{REFRESH}`."
            terminalreporter.line(f"Pages of quick tests that the browser laid out: {count}. {advice}")


def _uses_store(item):
    return bool(item.get_closest_marker("quick")) and "render" in getattr(item, "fixturenames", ())
