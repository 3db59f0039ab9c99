"""Fills or serves a project. It runs in the engine's environment, with the site's data as its working folder.

    manage.py PROJECT publish ORDERS.json
    manage.py PROJECT serve PORT

A project is a module with `SETTINGS`, `urls()`, `set_up(site)`, `save(thing)` and `remove(id)`. Django lets models be
imported only after its settings are read, so projects import them inside these functions.
"""

import importlib
import json
import sys
from pathlib import Path

import django
from common import SETTINGS
from django.conf import settings
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.core.servers import basehttp
from django.core.wsgi import get_wsgi_application
from django.db import transaction
from django.urls import path
from django.views.static import serve

urlpatterns = []


def publish(project, site):
    is_new = not Path(settings.DATABASES["default"]["NAME"]).exists()
    if is_new:
        call_command("migrate", verbosity=0, run_syncdb=True, skip_checks=True)
        call_command("createcachetable")
    add_urls(project)
    with transaction.atomic():
        if is_new:
            project.set_up(site)
        paths = [(thing["id"], project.save(thing)) for thing in site["things"]]
        for number in site["removed"]:
            project.remove(number)
    if "whoosh" in str(getattr(settings, "HAYSTACK_CONNECTIONS", "")):
        call_command("rebuild_index", interactive=False, verbosity=0)
    print(json.dumps(paths))


def add_urls(project):
    urlpatterns.append(path("media/<path:path>", serve, {"document_root": settings.MEDIA_ROOT}))
    urlpatterns.extend(project.urls())


def main(name, command, argument):
    project = importlib.import_module(name)
    settings.configure(**SETTINGS | project.SETTINGS, ROOT_URLCONF=__name__)
    django.setup()
    if command == "publish":
        publish(project, json.loads(Path(argument).read_text()))
    else:
        add_urls(project)
        basehttp.WSGIServer.request_queue_size = 128
        basehttp.run("127.0.0.1", int(argument), StaticFilesHandler(get_wsgi_application()), threading=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
