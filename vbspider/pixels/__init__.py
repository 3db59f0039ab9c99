"""The pixel path: what a page's blocks look like in its screenshot. An optional extra; see docs/pixels.md."""

from importlib.util import find_spec

from vbspider.errors import VbspiderError

if not (find_spec("skimage") and find_spec("PIL")):
    raise VbspiderError("the pixel path needs scikit-image: in vbspider's folder, run pip install '.[pixels]'")
