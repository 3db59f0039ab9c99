"""Saved pages: HTML, MHTML and WARC files, read offline with the stylesheets that were saved with them."""

from vbspider.saved.inputs import read_input, read_page
from vbspider.saved.page import SavedPage

__all__ = ["SavedPage", "read_input", "read_page"]
