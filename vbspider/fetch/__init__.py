"""Addresses and downloads: what a page may load, the guard against private addresses, and the caches."""
