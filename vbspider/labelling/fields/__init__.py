"""Candidates for each field: every plausible value on the page or declared in it, for a scorer to rank."""
