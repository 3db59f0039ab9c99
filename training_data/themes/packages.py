"""The files of pinned packages, downloaded once into the user's cache folder. Nothing in a package is ever run."""

import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

KEPT = (".css", ".html", ".jinja", ".hbs")
# pip would run the setup.py of a source archive, so only wheels are taken.
CLIENTS = {
    "npm": ["npm", "pack", "--ignore-scripts", "--loglevel=error"],
    "pypi": [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", "--ignore-requires-python"],
}


class ThemeError(Exception):
    """A theme cannot be downloaded, or does not fit its declaration."""


def _members(archive: Path) -> Iterator[tuple[str, bytes]]:
    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as wheel:
            yield from ((name, wheel.read(name)) for name in wheel.namelist() if name.endswith(KEPT))
        return
    with tarfile.open(archive) as tar:
        for member in tar:
            if member.isfile() and member.name.endswith(KEPT) and (file := tar.extractfile(member)):
                yield member.name.partition("/")[2], file.read()


def _download(registry: str, package: str, folder: Path) -> None:
    print(f"Downloading {package}", file=sys.stderr)
    with TemporaryDirectory(dir=folder.parent) as temporary:
        try:
            subprocess.run([*CLIENTS[registry], package], cwd=temporary, check=True, capture_output=True, text=True)
        except FileNotFoundError as error:
            raise ThemeError(f"{package} needs {registry}: install it") from error
        except subprocess.CalledProcessError as error:
            raise ThemeError(f"cannot download {package}: {error.stderr.strip()}") from error
        [archive] = Path(temporary).iterdir()
        unpacked = Path(temporary, "unpacked").resolve()
        for name, data in _members(archive):
            if (path := (unpacked / name).resolve()).is_relative_to(unpacked):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
        if not folder.exists():  # another run may have been quicker
            unpacked.rename(folder)


def package_file(place: str) -> Path:
    """The file or folder at `npm:NAME@VERSION/PATH` or `pypi:NAME==VERSION/PATH`. Any other place is a plain path."""
    registry, _, rest = place.partition(":")
    if registry not in CLIENTS:
        return Path(place)
    package, _, path = rest.partition("/")
    folder = user_cache_path("vbspider-themes", ensure_exists=True) / f"{registry}-{package}"
    if not folder.exists():
        _download(registry, package, folder)
    return folder / path
