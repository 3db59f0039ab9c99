"""The Scrapy components: thin adapters around the engine. Importing them starts and loads nothing."""
