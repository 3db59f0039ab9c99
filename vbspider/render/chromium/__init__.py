"""Laying pages out in Chromium, with or without their scripts."""
