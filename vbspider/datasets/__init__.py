"""Labelled pages: their files, their snapshots, and the measures that compare items with them."""
