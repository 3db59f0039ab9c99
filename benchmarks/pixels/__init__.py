"""Which classifier tells a block's kind from its pixels best, and what its verdict adds. See docs/pixels.md."""
