"""From a rendered page to a tree of visual blocks."""
