"""django-machina, a forum, with its own board theme."""

from ..content.forum import forum
from .django import DjangoEngine


class Machina(DjangoEngine):
    name = "machina"
    packages = (
        "django-machina==1.3.1",
        "django==4.2.30",
        "django-haystack==3.4.0",
        "django-mptt==0.25.0",
        "markdown2==2.5.6",
        "setuptools==80.9.0",
    )
    content = forum()
