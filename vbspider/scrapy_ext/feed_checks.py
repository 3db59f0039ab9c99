"""Refusing a feed that cannot take the items. Scrapy would run the whole crawl, and lose them."""

from __future__ import annotations

import logging
import os
import re
import warnings
from datetime import UTC, datetime
from ftplib import all_errors
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlsplit

from scrapy import signals
from scrapy.exceptions import CloseSpider, NotConfigured, ScrapyDeprecationWarning
from scrapy.extensions.feedexport import FTPFeedStorage, GCSFeedStorage, S3FeedStorage, apply_uri_params
from scrapy.utils.conf import feed_complete_default_values_from_settings
from scrapy.utils.misc import build_from_crawler, load_object
from w3lib.url import file_uri_to_path

from vbspider.scrapy_ext.feeds import LOGIN
from vbspider.scrapy_ext.ftp import ftp_folder, ftp_has
from vbspider.scrapy_ext.outcomes import is_our_spider
from vbspider.scrapy_ext.scheduling import has_state

if TYPE_CHECKING:
    from scrapy import Spider
    from scrapy.crawler import Crawler

logger = logging.getLogger(__name__)

WHOLE_FILE_FORMATS = ("json", "xml")  # a second run's items after the closing bracket would spoil the file
BATCH_NAME = re.compile(r"%\(batch_time\)s|%\(batch_id\)")
FIX = "Choose another name, or replace it (-O with scrapy, --overwrite with vbspider)"


class _Unusable(Exception):
    """Its text goes on from "the feed NAME"."""


class FeedCheck:
    """An extension, so that it sees the formats and storages of every add-on.

    A remote feed's server is asked whether it knows us, and whether the file is there.
    """

    def __init__(self, crawler: Crawler) -> None:
        settings, spider = crawler.settings, crawler.spider
        self.refusal: str | None = None
        if not (spider and (is_our_spider(spider) or has_state(settings))):
            return  # a project's other spiders are left to Scrapy
        for uri, given in settings.getdict("FEEDS").items():
            try:
                with warnings.catch_warnings(action="ignore", category=ScrapyDeprecationWarning):  # they come again
                    options = feed_complete_default_values_from_settings(given, settings, str(uri))
                _check(crawler, spider, str(uri), options)
            except (_Unusable, ValueError) as error:
                cause = error if isinstance(error, _Unusable) else f"cannot be used: {error}"
                self.refusal = LOGIN.sub("", f"the feed {uri} {cause}")
                settings.set("FEEDS", {}, "cmdline")  # a crawl that never began must not empty a feed
                settings.set("STATS_DUMP", False, "cmdline")
                crawler.signals.connect(self._refuse, signals.spider_opened)
                return

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _refuse(self) -> None:
        logger.error("%s", self.refusal)
        raise CloseSpider("vb_bad_input", error=True)


def _check(crawler: Crawler, spider: Spider, template: str, options: dict[str, Any]) -> None:
    if not crawler.settings.getwithbase("FEED_EXPORTERS").get(options["format"]):
        raise _Unusable(f"has the unknown format {options['format']!r}: name one, as in -o 'NAME:jsonl'")
    if options["batch_item_count"] and not BATCH_NAME.search(template):
        raise _Unusable("is written in batches, so its name needs %(batch_id)d or %(batch_time)s")
    uri = _first_name(spider, template, options)
    scheme = urlsplit(uri).scheme
    if len(scheme) < 2 or scheme == "file":  # one letter is a Windows drive
        _check_local(Path(file_uri_to_path(uri) if scheme == "file" else uri).absolute(), options)
        return
    if not (kind := crawler.settings.getwithbase("FEED_STORAGES").get(scheme)):
        raise _Unusable(f"is in a place that Scrapy cannot write to: {scheme} is not in FEED_STORAGES")
    kind = load_object(kind)
    for base, size_of in ((S3FeedStorage, _on_s3), (FTPFeedStorage, _on_ftp), (GCSFeedStorage, _on_gcs)):
        if isinstance(kind, type) and issubclass(kind, base):
            if not urlsplit(uri).hostname or not urlsplit(uri).path.strip("/"):
                raise _Unusable(f"is not a whole address: write it like {scheme}://place/items.jsonl")
            try:
                size = size_of(build_from_crawler(kind, crawler, uri, feed_options=options), options)
            except (ImportError, NotConfigured):
                package = "'vbspider[s3]'" if base is S3FeedStorage else "google-cloud-storage"
                raise _Unusable(f"needs a library: pip install {package}") from None
            _check_existing(size, options)


def _first_name(spider: Spider, template: str, options: dict[str, Any]) -> str:
    """The name of the first file, with the placeholders that Scrapy documents filled in."""
    now = datetime.now(UTC).isoformat().replace(":", "-")
    names = re.findall(r"%\(([^)]+)\)", template)
    params = {name: getattr(spider, name) for name in dir(spider) if name in names or options["uri_params"]}
    params |= {"time": now, "batch_time": now, "batch_id": 1}
    if options["uri_params"]:
        params = load_object(options["uri_params"])(params, spider) or params
    try:
        return apply_uri_params(template, params)
    except KeyError as error:
        raise _Unusable(f"has a placeholder without a value: add -a {error.args[0]}=VALUE") from None


def _must_be_new(options: dict[str, Any]) -> bool:
    return bool(
        options["mode"] == "create" or (options["mode"] != "overwrite" and options["format"] in WHOLE_FILE_FORMATS)
    )


def _check_existing(size: int | None, options: dict[str, Any]) -> None:
    if size is not None and options["mode"] == "create":
        raise _Unusable(f"exists, and its mode is create. {FIX}.")
    if size and _must_be_new(options):
        raise _Unusable(f"exists, and {options['format']} cannot be added to. {FIX}.")


def _check_local(path: Path, options: dict[str, Any]) -> None:
    _check_existing(path.stat().st_size if path.is_file() else None, options)
    nearest = next(place for place in (path, *path.parents) if place.exists())
    if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
        raise _Unusable("cannot be written: choose a file in a folder that you may write to")


def _on_s3(storage: Any, options: dict[str, Any]) -> int | None:
    """The object's size, or None if it is not there, or if the key may write but not read."""
    from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError

    try:
        # Not HEAD, whose refusal has no body to tell a wrong key or bucket from a missing object.
        answer = storage.s3_client.get_object(Bucket=storage.bucketname, Key=storage.keyname)
    except NoCredentialsError:
        raise _Unusable("needs credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY") from None
    except (BotoCoreError, ClientError) as error:
        if isinstance(error, ClientError) and error.response["Error"].get("Code") in ("NoSuchKey", "AccessDenied"):
            return None
        raise _Unusable(f"cannot be used: {error}") from None
    answer["Body"].close()
    return int(answer["ContentLength"])


def _on_ftp(storage: Any, options: dict[str, Any]) -> int | None:
    try:
        with ftp_folder(storage) as (ftp, name):
            repeats_header = (options["format"], options["mode"]) == ("csv", "append")  # the exporter cannot see it
            repeats_header &= options["item_export_kwargs"].get("include_headers_line", True)
            if not (repeats_header or _must_be_new(options)) or not ftp_has(ftp, name):  # some may not list a folder
                return None
            if repeats_header:
                raise _Unusable(f"exists, and csv cannot be added to over FTP. {FIX}.")
            ftp.voidcmd("TYPE I")  # servers tell sizes in binary mode only
            return ftp.size(name)
    except all_errors as error:
        raise _Unusable(f"cannot be used: {error}") from None


def _on_gcs(storage: Any, options: dict[str, Any]) -> int | None:
    from google.api_core.exceptions import Forbidden, GoogleAPIError
    from google.auth.exceptions import GoogleAuthError
    from google.cloud.storage import Client

    try:
        blob = Client(project=storage.project_id).bucket(storage.bucket_name).get_blob(storage.blob_name)
    except Forbidden:  # the account may write but not read
        return None
    except (GoogleAPIError, GoogleAuthError, OSError) as error:
        raise _Unusable(f"cannot be used: {error}") from None
    return int(blob.size) if blob else None
