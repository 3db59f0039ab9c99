"""The state that many workers share."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import orjson
from redis import RedisError
from scrapy.crawler import Crawler
from scrapy_redis.connection import get_redis

from vbspider.errors import InputError
from vbspider.incremental.records import FORMAT, PageRecord, StateError, check_format

PUT = """
if redis.call(ARGV[4], KEYS[1], ARGV[1], ARGV[2]) == 0 and ARGV[4] == 'HSETNX' then return end
if ARGV[3] == '' then redis.call('ZREM', KEYS[2], ARGV[1]) else redis.call('ZADD', KEYS[2], ARGV[3], ARGV[1]) end
"""


def connect(crawler: Crawler) -> Any:
    options = {"socket_timeout": 30, "socket_connect_timeout": 30} | crawler.settings.getdict("REDIS_PARAMS")
    try:
        return get_redis(url=crawler.settings["VB_REDIS_URL"], **options)
    except ValueError:  # whose text may quote the password
        raise InputError("VB_REDIS_URL is not an address of Redis: write it like redis://host:6379/0") from None


def prefix(crawler: Crawler) -> str:
    assert crawler.spider
    return f"vbspider:{crawler.spider.name}"


class RedisStore:
    def __init__(self, server: Any, prefix: str) -> None:
        self._server, self._prefix = server, prefix
        self._pages = f"{prefix}:pages"
        self._put = server.register_script(PUT)
        with self._errors():
            server.setnx(f"{prefix}:format", FORMAT)
            self.format = check_format(int(server.get(f"{prefix}:format")), f"{prefix} in Redis")

    def get(self, key: str) -> PageRecord | None:
        with self._errors():
            data = self._server.hget(self._pages, key)
            return PageRecord.loads(data) if data else None

    def put(self, key: str, record: PageRecord, *, replace: bool = True) -> None:
        values = [key, record.dumps(), "" if record.rank is None else record.rank, "HSET" if replace else "HSETNX"]
        with self._errors():
            self._put([self._pages, self._ranks(record.site)], values)

    def forget(self, key: str, site: str) -> None:
        with self._errors():
            self._server.pipeline().hdel(self._pages, key).zrem(self._ranks(site), key).execute()

    def ranked(self, site: str, low: float, high: float) -> Iterator[PageRecord]:
        with self._errors():
            keys = self._server.zrangebyscore(self._ranks(site), low, high)
        return filter(None, map(self.get, keys))

    def scan(self) -> Iterator[tuple[str, PageRecord]]:
        with self._errors():
            for key, data in self._server.hscan_iter(self._pages, count=1000):
                yield key.decode(), PageRecord.loads(data)

    def mark_upgraded(self) -> None:
        with self._errors():
            self._server.set(f"{self._prefix}:format", FORMAT)

    def notes(self, topic: str) -> dict[str, Any]:
        with self._errors():
            notes = self._server.hgetall(f"{self._prefix}:notes:{topic}")
            return {name.decode(): orjson.loads(value) for name, value in notes.items()}

    def note(self, topic: str, name: str, value: Any) -> None:
        with self._errors():
            if value is None:
                self._server.hdel(f"{self._prefix}:notes:{topic}", name)
            else:
                self._server.hset(f"{self._prefix}:notes:{topic}", name, orjson.dumps(value))

    def commit(self) -> None:
        """Each write has reached the server already."""

    def close(self) -> None:
        self._server.close()

    def _ranks(self, site: str) -> str:
        return f"{self._prefix}:ranks:{site}"

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except RedisError as error:
            raise StateError(f"cannot use the Redis of VB_REDIS_URL: {error}") from error
        except (ValueError, TypeError) as error:
            raise StateError(f"the state {self._prefix} in Redis is damaged: {error}") from error
