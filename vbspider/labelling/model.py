"""A model folder: a manifest, and for each task its trees and words, and for each page type its CRF. No pickle."""

from __future__ import annotations

import gzip
import hashlib
from collections.abc import Mapping
from functools import cached_property, lru_cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import orjson

from vbspider.blocks.focus import Thresholds
from vbspider.errors import ModelError
from vbspider.labelling.correction import Correction, site_of
from vbspider.labelling.crf import Crf
from vbspider.labelling.forest import Forest
from vbspider.labelling.scorer import Scorer
from vbspider.labelling.site_labels import SiteLabels
from vbspider.schema.own import BUILT_IN, Schema
from vbspider.schema.own_file import SCHEMA_FILE, parse_schema, schema_text

if TYPE_CHECKING:
    from vbspider.labelling.own_fields.taught import TaughtType
    from vbspider.labelling.reading import Reading

FORMAT = 3  # of a folder with labelled sites. One with only a schema has format 2, and one with neither 1
MANIFEST = "manifest.json"
SITES = "sites.json.gz"
CORRECTIONS = "corrections.json.gz"  # what formats 1 and 2 have instead
TAUGHT = "own_fields.json.gz"
USERS_FILES = (SITES, CORRECTIONS, SCHEMA_FILE, TAUGHT)
# Release 0.1.0 did not note that a folder was built on the shipped model, so that one is known by this file's checksum.
FIRST_SHIPPED = ("page_type.trees.txt.gz", "a3d52044d55061331ad01ccc56dd97041ed41508b346c7c14568bcea55c4caed")


class Model:
    """Files are read and checked at once, and parsed when first needed."""

    def __init__(self, manifest: dict[str, Any], contents: Mapping[str, bytes]) -> None:
        self.manifest, self.contents = manifest, contents
        self.page_types: list[str] = manifest["page_types"]
        self.thresholds = {name: Thresholds(*values) for name, values in manifest["thresholds"].items()}
        self.calibrations: dict[str, list[float]] = manifest["calibrations"]
        self._format = FORMAT if SITES in contents else 2 if SCHEMA_FILE in contents else 1
        digests = orjson.dumps(
            [_digests(contents), self.calibrations, manifest["thresholds"]], option=orjson.OPT_SORT_KEYS
        )
        self.version = f"{self._format}.{hashlib.sha256(digests).hexdigest()[:10]}"
        self.labels = {site: SiteLabels.from_json(one) for site, one in self._unpacked(SITES).items()}
        self.corrections = {site: Correction(**one) for site, one in self._unpacked(CORRECTIONS).items()}
        self.schema = parse_schema(contents[SCHEMA_FILE].decode(), SCHEMA_FILE) if SCHEMA_FILE in contents else BUILT_IN
        self._scorers: dict[str, Scorer] = {}
        self._crfs: dict[str, Crf | None] = {}
        self._earlier: Model | None = None

    @property
    def as_trained(self) -> Model:
        """With the scorers to which its corrections were fitted, where newer ones have taken their place."""
        return self._earlier or self

    @cached_property
    def taught(self) -> dict[str, TaughtType]:
        """The models of a user's own fields, by page type."""
        from vbspider.labelling.own_fields.taught import TaughtType  # most models have none, and need not load it

        return {name: TaughtType.from_json(one) for name, one in self._unpacked(TAUGHT).items()}

    def _unpacked(self, name: str) -> dict[str, Any]:
        return orjson.loads(gzip.decompress(self.contents[name])) if name in self.contents else {}

    def for_page(self, reading: Reading) -> Model:
        """The model to read this page with: a corrected site keeps the scorers that its correction corrects."""
        if site_of(reading.url) in self.corrections:
            return self.as_trained
        if "" in self.corrections and not urlsplit(reading.url).hostname:  # how 0.1.0 stored one for saved files
            reading.correction = self.corrections[""]
            return self.as_trained
        return self

    def scorer(self, task: str) -> Scorer | None:
        """None for a task that the model had no labels for."""
        if not (trees := self.contents.get(f"{task}.trees.txt.gz")):
            return None
        if task not in self._scorers:  # it is entered only when whole, since reports are made in several threads
            words = orjson.loads(gzip.decompress(self.contents[f"{task}.words.json.gz"]))
            self._scorers[task] = Scorer(words["features"], words["lexicons"], Forest(gzip.decompress(trees).decode()))
        return self._scorers[task]

    def crf(self, page_type: str) -> Crf | None:
        if page_type not in self._crfs:
            data = self.contents.get(f"{page_type}.crfsuite")
            self._crfs[page_type] = Crf(data) if data else None
        return self._crfs[page_type]

    def with_labels(self, sites: Mapping[str, SiteLabels]) -> Model:
        """With these sites' labels, in place of all that it knew of them."""
        corrections = {site: one for site, one in self.corrections.items() if site not in sites}
        labels = {**self.labels, **sites}
        return self._with({SITES: labels and _packed(labels), CORRECTIONS: corrections and _packed(corrections)})

    def with_own_fields(self, schema: Schema, taught: Mapping[str, TaughtType]) -> Model:
        return self._with({SCHEMA_FILE: schema_text(schema).encode(), TAUGHT: _packed(taught)})

    def _with(self, users_files: Mapping[str, Any]) -> Model:
        """An empty file is left out."""
        model = Model(self.manifest, {name: data for name, data in {**self.contents, **users_files}.items() if data})
        if self._earlier and model.corrections:
            model._earlier = self._earlier._with(users_files)
            model._earlier.version = model.version
        return model

    def upgraded(self, shipped: Model) -> Model:
        """A user's files on a newer shipped model. Sites with a correction of format 1 or 2 gain only its new tasks."""
        users = {name: data for name, data in self.contents.items() if name in USERS_FILES}
        model = Model(shipped.manifest, {**shipped.contents, **users})
        if not self.corrections or self.contents == model.contents:
            return model
        manifest = self.manifest | {"base": "shipped", "calibrations": shipped.calibrations | self.calibrations}
        added = {name: data for name, data in shipped.contents.items() if not name.endswith(".crfsuite")}
        model._earlier = Model(manifest, {**added, **self.contents})
        model._earlier.version = model.version
        return model

    def save(self, folder: Path) -> None:
        """The manifest goes last, so a folder is either whole or refused."""
        if self._earlier:
            self._earlier.save(folder)
            return
        folder.mkdir(parents=True, exist_ok=True)
        for name in set(USERS_FILES) - self.contents.keys():  # of a model that was here before
            (folder / name).unlink(missing_ok=True)
        for name, data in self.contents.items():
            (folder / name).write_bytes(data)
        manifest = self.manifest | {"format": self._format, "version": self.version, "files": _digests(self.contents)}
        (folder / MANIFEST).write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def scorer_files(task: str, scorer: Scorer) -> dict[str, bytes]:
    words = orjson.dumps({"features": scorer.features, "lexicons": scorer.lexicons})
    return {
        f"{task}.trees.txt.gz": gzip.compress(scorer.forest.text.encode(), mtime=0),
        f"{task}.words.json.gz": gzip.compress(words, mtime=0),
    }


def _packed(data: object) -> bytes:
    return gzip.compress(orjson.dumps(data, sorted, orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS), mtime=0)


def _digests(contents: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(data).hexdigest() for name, data in sorted(contents.items())}


@lru_cache(maxsize=4)
def load_model(folder: str | None = None) -> Model:
    """The model in that folder, or the shipped one. Raises ModelError."""
    if not folder:
        shipped = _read(files("vbspider") / "models")
        shipped.manifest["base"] = "shipped"  # and so are the models that are built on it
        return shipped
    model = _read(Path(folder))
    if model.manifest.get("base") == "shipped" or FIRST_SHIPPED in model.manifest["files"].items():
        return model.upgraded(load_model())
    return model


def _read(root: Traversable) -> Model:
    try:
        manifest = orjson.loads((root / MANIFEST).read_bytes().removeprefix(b"\xef\xbb\xbf"))
        if manifest["format"] > FORMAT:
            raise ModelError(
                f"{root / MANIFEST} has format {manifest['format']}, from a later release: upgrade vbspider"
            )
        contents = {name: (root / name).read_bytes() for name in manifest["files"]}
        # crfsuite and LightGBM trust their input, and would crash on a damaged file.
        for name, digest in _digests(contents).items():
            if digest != manifest["files"][name]:
                raise ModelError(
                    f"{root / name} is damaged (its checksum differs): copy the model again, or retrain it"
                )
        return Model(manifest, contents)
    except OSError as error:
        raise ModelError(
            f"cannot read {error.filename}: {error.strerror}. Give a folder that `vbspider train` wrote"
        ) from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(f"{root / MANIFEST} is damaged ({error!r}): copy the model again, or retrain it") from error
