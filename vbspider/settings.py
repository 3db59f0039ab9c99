"""The Scrapy project of the checkout, of scrapyd and of `vbspider crawl`. The spiders bring their own defaults."""

BOT_NAME = "vbspider"
ADDONS = {"vbspider.Addon": 500}
SPIDER_MODULES = ["vbspider.spiders"]
LOG_LEVEL = "INFO"
