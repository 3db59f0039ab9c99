"""Finding a site's pages, and each of them once. Nothing here knows of Scrapy."""
