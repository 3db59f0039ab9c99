"""vbspider against other extractors and against itself with a part taken out. See docs/comparison.md."""
