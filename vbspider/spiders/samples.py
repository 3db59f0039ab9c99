"""The checkout's sample sites, served on loopback for a spider that is given nothing else to crawl."""

from __future__ import annotations

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SAMPLE_SITES = Path(__file__).parents[2] / "sample_sites"


class _Handler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


class FolderServer(ThreadingHTTPServer):
    """Serves a folder at the root of a free loopback port, with no charset header."""

    request_queue_size = 64

    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=str(folder)))
        self.url = f"http://127.0.0.1:{self.server_port}/"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


def serve_samples(pattern: str) -> list[FolderServer]:
    """None outside the checkout: the sample sites are not installed with the package."""
    return [FolderServer(index.parent) for index in sorted(SAMPLE_SITES.glob(f"{pattern}/index.html"))]
