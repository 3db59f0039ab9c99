"""A finder fills one field of an item, with those that are part of it, from the answers of its tasks."""
