"""The names that spiders/base.py still imports."""

from vbspider.scrapy_ext.politeness import PauseMiddleware as RetryAfterMiddleware
from vbspider.scrapy_ext.politeness import Postponed as AskedToWait

__all__ = ["AskedToWait", "RetryAfterMiddleware"]
