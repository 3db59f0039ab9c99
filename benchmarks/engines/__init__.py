"""A bench of real site engines, filled with known content. See docs/engines.md."""
