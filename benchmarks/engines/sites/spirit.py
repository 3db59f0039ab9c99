"""Spirit, a forum, with its own theme."""

from ..content.forum import forum
from .django import DjangoEngine


class Spirit(DjangoEngine):
    name = "spirit"
    packages = ("django-spirit==0.14.3", "django==5.2.20", "django-haystack==3.4.0")
    content = forum()
