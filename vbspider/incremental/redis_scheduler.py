"""scrapy-redis's scheduler, with leases: a request leaves Redis only when its items are stored."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Self
from uuid import uuid4

from redis import RedisError
from scrapy import Request, Spider, signals
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.request import request_from_dict
from scrapy_redis import picklecompat
from scrapy_redis.scheduler import Scheduler

from vbspider.incremental.crawl_state import CrawlState
from vbspider.incremental.redis import connect, prefix
from vbspider.scrapy_ext.compat import is_stopping_fast, requests_in_progress, wake_engine

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

logger = logging.getLogger(__name__)

BEAT_SECONDS = 0.5
# Each of these is one step, since a worker may die between any two.
# A request's number is the fraction of its score: Redis would order those of one priority by their pickles.
PUSH = """
if ARGV[1] ~= '' and redis.call('SADD', KEYS[2], ARGV[1]) == 0 then return 0 end
redis.call('ZADD', KEYS[1], ARGV[2] + redis.call('INCR', KEYS[3]) % 2^32 / 2^32, ARGV[3])
return 1
"""
LEASE = """
local top = redis.call('ZPOPMIN', KEYS[1])
if #top == 0 then return nil end
redis.call('ZADD', KEYS[2], top[2], top[1])
redis.call('SET', KEYS[3], 'busy', 'PX', ARGV[1])
redis.call('SADD', KEYS[4], ARGV[2])
return top[1]
"""
# Puts dead workers' requests back. Gives how many those were, and the numbers of living and of busy workers.
SURVEY = """
local returned, living, busy = 0, 0, 0
for _, worker in ipairs(redis.call('SMEMBERS', KEYS[2])) do
  local state = redis.call('GET', KEYS[2] .. ':' .. worker)
  if state then
    living = living + 1
    if state == 'busy' and worker ~= ARGV[1] then busy = busy + 1 end
  else
    local leases = KEYS[2] .. ':' .. worker .. ':leases'
    local held = redis.call('ZRANGE', leases, 0, -1, 'WITHSCORES')
    for i = 1, #held, 2 do redis.call('ZADD', KEYS[1], held[i + 1], held[i]) end
    returned = returned + #held / 2
    redis.call('DEL', leases)
    redis.call('SREM', KEYS[2], worker)
  end
end
if living == 0 then redis.call('DEL', KEYS[3]) end
if living == 0 and redis.call('ZCARD', KEYS[1]) == 0 then redis.call('DEL', KEYS[4]) end
return {returned, living, busy}
"""


class LeasingScheduler(Scheduler):  # type: ignore[misc]
    """Retries and redirects stay with the worker, under their request's lease: they carry cookies and passwords.

    The set of requested pages lasts while any worker lives, so each night begins a new round.
    """

    supports_skip_dupefilter_once = True

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def __init__(self, crawler: Crawler) -> None:
        name = prefix(crawler)
        super().__init__(connect(crawler), persist=True, queue_key=f"{name}:queue", dupefilter_key=f"{name}:requested")
        state = crawler.get_extension(CrawlState)
        assert state
        self._crawler, self._state, self._id = crawler, state, uuid4().hex
        self._workers, self._counter = f"{name}:workers", f"{name}:queued"
        self._alive = f"{self._workers}:{self._id}"
        self._leases = f"{self._alive}:leases"
        self._milliseconds = int(crawler.settings.getfloat("VB_LEASE_SECONDS", 60) * 1000)
        self._push, self._lease, self._survey = map(self.server.register_script, (PUSH, LEASE, SURVEY))
        self._closed = False
        self._held: dict[str, bytes] = {}
        self._local: deque[Request] = deque()
        self._timer = create_looping_call(self._beat)
        crawler.signals.connect(self._leave, signals.engine_stopped)

    def open(self, spider: Spider) -> None:
        super().open(spider)
        self.df.key = self.dupefilter_key
        self._others_busy()
        self._timer.start(BEAT_SECONDS)

    def close(self, reason: str) -> None:
        self._release()  # the heart beats on while the feeds are uploaded
        self._closed = True

    def enqueue_request(self, request: Request) -> bool:
        if request.meta.pop("skip_dupefilter_once", False) or request.meta.get("vb_lease") in self._held:
            self._local.append(request)
            return True
        # Every worker makes the same start requests, and those are not filtered as a rule.
        start = request.meta.get("is_start_request")
        name = f"start {request.url} " * bool(start) + self._crawler.request_fingerprinter.fingerprint(request).hex()
        values = ["" if request.dont_filter and not start else name, -request.priority]
        with self._errors():
            keys = [self.queue_key, self.df.key, self._counter]
            data = picklecompat.dumps(request.to_dict(spider=self._crawler.spider))
            return bool(self._push(keys, [*values, data]))
        return False

    def next_request(self) -> Request | None:
        if self._local:
            return self._local.popleft()
        with self._errors():
            keys = [self.queue_key, self._leases, self._alive, self._workers]
            if data := self._lease(keys, [self._milliseconds, self._id]):
                try:
                    request = request_from_dict(picklecompat.loads(data), spider=self._crawler.spider)
                except (AttributeError, ImportError):  # an earlier release queued it, and the state has its page as due
                    self._acknowledge([data])
                    return None
                request.meta["vb_lease"] = token = uuid4().hex
                self._held[token] = data
                self._crawler.stats.inc_value("scheduler/dequeued/redis")
                return request
        return None

    def has_pending_requests(self) -> bool:
        """A busy worker may yet find links, or die."""
        self._release()
        with self._errors():
            return bool(self._local or self._others_busy() or len(self.queue))
        return False

    def _others_busy(self) -> int:
        with self._errors():
            keys = [self.queue_key, self._workers, self.dupefilter_key, self._counter]
            returned, _, busy = self._survey(keys, [self._id])
            if returned:
                logger.warning("Took back %d requests of a worker that has ended", returned)
                self._crawler.stats.inc_value("vb/leases_returned", returned)
            return int(busy)
        return 0

    def _beat(self) -> None:
        self._release()
        with self._errors():
            self.server.set(self._alive, "busy" if self._held else "idle", px=self._milliseconds)
            self.server.sadd(self._workers, self._id)
        self._others_busy()
        wake_engine(self._crawler)  # an idle engine would look at the queue only every five seconds

    def _release(self) -> None:
        # Scrapy has no signal for the end of a request's callback and items.
        if self._closed or is_stopping_fast(self._crawler):
            return
        active = {request.meta.get("vb_lease") for request in (*requests_in_progress(self._crawler), *self._local)}
        if done := [self._held.pop(token) for token in list(self._held) if token not in active]:
            self._state.after_delivery(partial(self._acknowledge, done))

    def _acknowledge(self, done: list[bytes]) -> None:
        with self._errors():
            self.server.zrem(self._leases, *done)

    def _leave(self) -> None:
        if self._timer.running:
            self._timer.stop()
        with self._errors():
            self.server.delete(self._alive)
        self._others_busy()  # which returns what this worker could not deliver

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except RedisError as error:
            self._state.fail(f"cannot use the Redis of VB_REDIS_URL: {error}")
