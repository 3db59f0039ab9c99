"""What one run of a crawl leaves for the next. Nothing here knows of Scrapy."""
