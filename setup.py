"""For scrapyd-deploy, which builds an egg with this file. The metadata is in pyproject.toml."""

from setuptools import setup

setup()
