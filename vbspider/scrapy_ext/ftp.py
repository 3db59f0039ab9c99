"""Reaching the folder of an FTP feed."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ftplib import FTP, FTP_TLS, error_perm
from ssl import create_default_context
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scrapy.extensions.feedexport import FTPFeedStorage


@contextmanager
def ftp_folder(storage: FTPFeedStorage) -> Iterator[tuple[FTP, str]]:
    """A session in the feed's folder, which is made if need be, and the name of its file."""
    folder, name = posixpath.split(storage.path)
    with FTP_TLS(context=create_default_context()) if storage.tls else FTP() as ftp:
        ftp.connect(storage.host, storage.port, storage.timeout or 180)
        ftp.login(storage.username, storage.password)
        if isinstance(ftp, FTP_TLS):
            ftp.prot_p()
        ftp.set_pasv(not storage.use_active_mode)
        for step in ("/", *filter(None, folder.split("/"))):
            with suppress(error_perm):  # it exists
                ftp.mkd(step)
            ftp.cwd(step)
        yield ftp, name


def ftp_has(ftp: FTP, name: str) -> bool:
    try:
        return name in map(posixpath.basename, ftp.nlst())
    except error_perm as error:
        if "no files" in str(error).lower():  # how some servers list an empty folder
            return False
        raise
