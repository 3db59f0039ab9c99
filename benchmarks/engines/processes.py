"""Runs installers and servers."""

from __future__ import annotations

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

START_SECONDS = 120
Address = TypeVar("Address", int, Path)


class BenchError(Exception):
    """An engine could not be installed, filled or served."""


def require(program: str, package: str) -> str:
    path = shutil.which(program) or shutil.which(program, path="/usr/sbin")
    if not path:
        raise BenchError(f"{program} is missing: install {package}")
    return path


def run(*command: str | Path, **options: Any) -> str:
    """Run a command to its end, and return its output."""
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise BenchError(f"{' '.join(map(str, command))} failed:\n{done.stdout[-2000:]}{done.stderr[-3000:]}")
    return done.stdout


def install_python_packages(packages: Iterable[str], folder: Path) -> None:
    """Make the folder a virtual environment with these packages."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--no-compile", *packages)


def unpack_debian_packages(packages: Iterable[str], folder: Path) -> None:
    """Put the packages' files in a folder, without installing them on the system."""
    run(require("apt-get", "Debian 12"), "download", *packages, cwd=folder)
    for package in folder.glob("*.deb"):
        run("dpkg", "--extract", package, folder)
        package.unlink()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def listening(*command: str | Path, address: Address, log: Path, **options: Any) -> Iterator[Address]:
    """Run a server for the length of the block, which starts when its port or socket file accepts connections."""
    with log.open("a") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _accepts(address):
            if process.poll() is not None or time.monotonic() > deadline:
                raise BenchError(f"{command[0]} did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.1)
        yield address
    finally:
        process.terminate()
        process.wait()


def _accepts(address: int | Path) -> bool:
    is_port = isinstance(address, int)
    with socket.socket(socket.AF_INET if is_port else socket.AF_UNIX) as client:
        return client.connect_ex(("127.0.0.1", address) if is_port else str(address)) == 0
