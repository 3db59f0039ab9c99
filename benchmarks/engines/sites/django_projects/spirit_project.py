"""A forum with the settings of Spirit's own project template."""

from common import as_html, time_of, user
from django.urls import include, path
from spirit.extra.project_template.project_name.settings import base

TAKEN = ["INSTALLED_APPS", "MIDDLEWARE", "TEMPLATES", "CACHES", "AUTHENTICATION_BACKENDS", "LOGIN_URL", "STORAGES"]
SETTINGS = {name: getattr(base, name) for name in TAKEN} | {
    "LANGUAGE_CODE": "en",
    "ST_SITE_URL": "http://bench.invalid/",
    "HAYSTACK_CONNECTIONS": {"default": {"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": "index"}},
}


def urls():
    return [path("", include("spirit.urls"))]


def set_up(site):
    from spirit.category.models import Category

    for name in site["categories"]:
        Category.objects.create(title=name)


def save(thread):
    from spirit.category.models import Category
    from spirit.topic.models import Topic

    posts = thread["posts"]
    fields = {
        "title": thread["title"],
        "category": Category.objects.get(title=thread["category"]),
        "user": user(posts[0]["author"]),
        "date": time_of(posts[0]),
        "last_active": time_of(posts[-1]),
        "comment_count": len(posts),
    }
    topic, _ = Topic.objects.update_or_create(pk=thread["id"], defaults=fields)
    for post in posts:
        text = {"comment": "\n\n".join(post["paragraphs"]), "comment_html": as_html(post["paragraphs"])}
        topic.comment_set.update_or_create(user=user(post["author"]), date=time_of(post), defaults=text)
    return topic.get_absolute_url()


def remove(number):
    from spirit.topic.models import Topic

    Topic.objects.filter(pk=number).update(is_removed=True)
