"""Readers of dates, names, prices, counts and declared metadata: pure functions over strings that never raise."""
