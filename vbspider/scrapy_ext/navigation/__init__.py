"""The `playwright` mode: scrapy-playwright opens the address in a browser, which makes its own connections."""
