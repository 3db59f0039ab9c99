"""Where LightGBM keeps its C library, which it does not document. tests/labelling/test_lightgbm_compat.py checks it."""

import ctypes
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from vbspider.errors import ModelError


@cache
def c_library() -> ctypes.CDLL:
    spec = find_spec("lightgbm")
    found = sorted(Path(spec.origin).parent.glob("*/lib_lightgbm.*")) if spec and spec.origin else []
    try:
        if found:
            library = ctypes.CDLL(str(found[0]))
        else:  # a system or conda build keeps it elsewhere
            from lightgbm.libpath import _LIB

            library = _LIB
    except OSError as error:
        raise ModelError(
            f"LightGBM does not load ({error}): install the OpenMP runtime (libgomp1 or libomp)"
        ) from error
    library.LGBM_GetLastError.restype = ctypes.c_char_p
    return library
