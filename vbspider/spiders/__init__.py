"""The ready-made spiders: one for each page type, and one that detects it."""

from vbspider.spiders.base import VbSpider
from vbspider.spiders.listings import ListingSpider

__all__ = ["AutoSpider", "ForumSpider", "ListingSpider", "NewsSpider", "PaperSpider", "ProductSpider", "VbSpider"]


class NewsSpider(VbSpider):
    name = "news_vb"
    page_type = "news"
    samples = "news_*"


class ProductSpider(VbSpider):
    name = "product_vb"
    page_type = "product"
    samples = "shop_*"


class PaperSpider(VbSpider):
    name = "paper_vb"
    page_type = "paper"
    samples = "journal_*"


class ForumSpider(VbSpider):
    name = "forum_vb"
    page_type = "thread"
    samples = "forum_*"


class AutoSpider(VbSpider):
    name = "auto_vb"
    page_type = "auto"
    samples = "*_*"


SPIDERS = {
    one.page_type: one for one in (NewsSpider, ProductSpider, PaperSpider, ForumSpider, ListingSpider, AutoSpider)
}
