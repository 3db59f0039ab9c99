"""Settings and helpers that the Django projects share."""

import html
import io
import random
from datetime import UTC, datetime
from pathlib import Path

from django.contrib.auth import get_user_model
from django.core.files.base import ContentFile
from django.utils.text import slugify
from PIL import Image, ImageDraw

APPS = [f"django.contrib.{name}" for name in ("auth", "contenttypes", "sessions", "messages", "staticfiles", "sites")]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
SETTINGS = {
    "SECRET_KEY": "only for a bench on loopback",
    "ALLOWED_HOSTS": ["127.0.0.1"],
    "DATABASES": {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.db", "OPTIONS": {"timeout": 60}}},
    "DEFAULT_AUTO_FIELD": "django.db.models.AutoField",
    "SITE_ID": 1,
    "USE_TZ": True,
    "TIME_ZONE": "UTC",
    "STATIC_URL": "/static/",
    "MEDIA_URL": "/media/",
    "MEDIA_ROOT": str(Path("media").absolute()),
    "HAYSTACK_CONNECTIONS": {"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}},
    "LOGGING": {
        "version": 1,
        "handlers": {"stderr": {"class": "logging.StreamHandler", "level": "ERROR"}},
        "root": {"handlers": ["stderr"]},
    },
}


def templates(*processors, folders=()):
    usual = [
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
        *(f"django.template.context_processors.{name}" for name in ("request", "i18n", "static", "media", "tz")),
    ]
    backend = "django.template.backends.django.DjangoTemplates"
    options = {"context_processors": [*usual, *processors]}
    return [{"BACKEND": backend, "DIRS": list(folders), "APP_DIRS": True, "OPTIONS": options}]


def user(name):
    return get_user_model().objects.get_or_create({"username": name}, email=f"{slugify(name)}@example.invalid")[0]


def time_of(post):
    return datetime.fromisoformat(post["time"]).replace(tzinfo=UTC)


def as_html(paragraphs):
    return "".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in paragraphs)


def picture(number):
    """A product's picture: some coloured discs."""
    chance = random.Random(number)
    image, file = Image.new("RGB", (600, 600), "whitesmoke"), io.BytesIO()
    for _ in range(5):
        centre = chance.randrange(150, 450), chance.randrange(150, 450)
        ImageDraw.Draw(image).circle(centre, chance.randrange(50, 150), tuple(chance.randbytes(3)))
    image.save(file, "JPEG")
    return ContentFile(file.getvalue(), f"product-{number}.jpg")
