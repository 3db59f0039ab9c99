"""Snapshots from markup alone, with no browser and no stylesheets.

The walk follows chromium/layout.js step by step. In place of a browser's answers it has the styles that tags and
`style` attributes give (styles.py), and boxes stacked as on an unstyled page (flow.py).
"""
