"""A forum as django-machina's "Getting started" sets it up, which visitors may read."""

import machina
from common import APPS, MIDDLEWARE, templates, time_of, user
from django.urls import include, path, reverse

PARTS = [
    "forum",
    "forum_conversation",
    "forum_conversation.forum_attachments",
    "forum_conversation.forum_polls",
    "forum_feeds",
    "forum_moderation",
    "forum_search",
    "forum_tracking",
    "forum_member",
    "forum_permission",
]
MEMORY = {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}
SETTINGS = {
    "INSTALLED_APPS": [*APPS, "mptt", "haystack", "widget_tweaks", "machina", *(f"machina.apps.{p}" for p in PARTS)],
    "MIDDLEWARE": [*MIDDLEWARE, "machina.apps.forum_permission.middleware.ForumPermissionMiddleware"],
    "TEMPLATES": templates("machina.core.context_processors.metadata", folders=[machina.MACHINA_MAIN_TEMPLATE_DIR]),
    "STATICFILES_DIRS": [machina.MACHINA_MAIN_STATIC_DIR],
    "CACHES": {"default": MEMORY, "machina_attachments": MEMORY},
    "MACHINA_FORUM_NAME": "Slipway Forum",
}


def urls():
    return [path("", include("machina.urls"))]


def set_up(site):
    from machina.apps.forum.models import Forum
    from machina.apps.forum_permission.models import ForumPermission, UserForumPermission

    parent = Forum.objects.create(name="Boats", type=Forum.FORUM_CAT)
    for name in site["categories"]:
        Forum.objects.create(name=name, type=Forum.FORUM_POST, parent=parent, description=f"{name}, for all members.")
    for permission in ForumPermission.objects.filter(codename__in=["can_see_forum", "can_read_forum"]):
        UserForumPermission.objects.create(permission=permission, anonymous_user=True, has_perm=True)


def save(thread):
    from machina.apps.forum.models import Forum
    from machina.apps.forum_conversation.models import Post, Topic

    forum, title = Forum.objects.get(name=thread["category"]), thread["title"]
    fields = {"forum": forum, "subject": title, "type": Topic.TOPIC_POST, "status": Topic.TOPIC_UNLOCKED}
    first = thread["posts"][0]
    topic, _ = Topic.objects.get_or_create(**fields, poster=user(first["author"]))  # ids count up, as ours do
    for number, post in enumerate(thread["posts"]):
        text, time = "\n\n".join(post["paragraphs"]), time_of(post)
        saved = topic.posts.filter(created=time).first()
        if not saved:
            subject = f"Re: {title}" if number else title
            saved = Post.objects.create(topic=topic, poster=user(post["author"]), subject=subject, content=text)
            Post.objects.filter(pk=saved.pk).update(created=time, updated=time)
        elif saved.content.raw != text:
            saved.content, saved.updated_by, saved.updates_count = text, saved.poster, 1
            saved.save()
    topic.update_trackers()
    Topic.objects.filter(pk=topic.pk).update(created=time_of(first))
    return reverse("forum_conversation:topic", args=[forum.slug, forum.pk, topic.slug, topic.pk])


def remove(number):
    from machina.apps.forum_conversation.models import Topic

    Topic.objects.get(pk=number).delete()
