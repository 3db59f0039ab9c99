"""Crawls that export only what is new: the state, changes, delivery, and sharing through Redis."""
