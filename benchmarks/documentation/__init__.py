"""How much of real documentation arrives in the Markdown, for vbspider and for trafilatura."""
