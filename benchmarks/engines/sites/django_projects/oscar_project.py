"""A shop as django-oscar's "Building your own shop" sets it up."""

from decimal import Decimal

import oscar
from common import MIDDLEWARE, as_html, picture, templates, time_of, user
from django.apps import apps
from django.urls import include, path
from oscar import defaults
from oscar.core.loading import get_model

SETTINGS = {name: value for name, value in vars(defaults).items() if name.isupper()} | {
    "INSTALLED_APPS": [*oscar.INSTALLED_APPS, "sorl.thumbnail"],
    "MIDDLEWARE": [
        *MIDDLEWARE,
        "oscar.apps.basket.middleware.BasketMiddleware",
        "django.contrib.flatpages.middleware.FlatpageFallbackMiddleware",
    ],
    "TEMPLATES": templates(
        "oscar.apps.search.context_processors.search_form",
        "oscar.apps.checkout.context_processors.checkout",
        "oscar.apps.communication.notifications.context_processors.notifications",
        "oscar.core.context_processors.metadata",
    ),
    "HAYSTACK_CONNECTIONS": {"default": {"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": "index"}},
    "LANGUAGE_CODE": "en-gb",
    "LANGUAGES": [("en-gb", "British English"), ("de", "Deutsch")],
    "OSCAR_SHOP_NAME": "Fellside Wares",
}


def urls():
    return [path("i18n/", include("django.conf.urls.i18n")), path("", include(apps.get_app_config("oscar").urls[0]))]


def set_up(site):
    get_model("catalogue", "ProductClass").objects.create(name="Goods")
    get_model("partner", "Partner").objects.create(name="Warehouse")
    for name in site["categories"]:
        description = f'<p>Everything under {name}. Read about <a href="/about/">delivery and returns</a>.</p>'
        get_model("catalogue", "Category").add_root(name=name, description=description)
    pages = apps.get_model("flatpages", "FlatPage").objects
    pages.create(url="/about/", title=site["about_title"], content=as_html(site["about"])).sites.add(1)


def save(thing):
    fields = {
        "title": thing["name"],
        "upc": thing["sku"],
        "description": as_html(thing["paragraphs"]),
        "product_class": get_model("catalogue", "ProductClass").objects.get(),
    }
    product, is_new = get_model("catalogue", "Product").objects.update_or_create(pk=thing["id"], defaults=fields)
    if is_new:
        product.categories.add(get_model("catalogue", "Category").objects.get(name=thing["category"]))
        product.images.create(original=picture(thing["id"]))
        for number in thing["related"]:
            product.primary_recommendations.create(recommendation_id=number)
    if thing["price"]:
        stock = {"price": Decimal(thing["price"]), "price_currency": thing["currency"], "num_in_stock": thing["stock"]}
        partner = get_model("partner", "Partner").objects.get()
        product.stockrecords.update_or_create(partner=partner, partner_sku=thing["sku"], defaults=stock)
    for review in thing["reviews"][product.reviews.count() :]:
        body = "\n\n".join(review["paragraphs"])
        fields = {"title": " ".join(body.split()[:4]), "body": body, "score": 3 + len(body) % 3, "status": 1}
        author = user(review["author"])
        signed = {"name": review["author"]} if product.reviews.filter(user=author).exists() else {"user": author}
        saved = product.reviews.create(**fields, **signed)
        product.reviews.filter(pk=saved.pk).update(date_created=time_of(review))
    return product.get_absolute_url()


def remove(number):
    get_model("catalogue", "Product").objects.get(pk=number).delete()
