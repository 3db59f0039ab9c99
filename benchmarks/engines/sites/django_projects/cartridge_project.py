"""A shop with the settings and addresses of Cartridge's own project template."""

import os
import sys
from decimal import Decimal

import common
from cartridge.project_template.project_name import settings as template
from django.core.files.storage import default_storage

os.environ["LOCPATH"] = sys.prefix  # where the installer put the locale
SETTINGS = {name: value for name, value in vars(template).items() if name.isupper()} | common.SETTINGS
SETTINGS |= {"SITE_TITLE": "Fellside Wares", "SHOP_CURRENCY_LOCALE": "de_DE.UTF-8", "NEVERCACHE_KEY": "bench"}
del SETTINGS["ROOT_URLCONF"]


def urls():
    from cartridge.project_template.project_name.urls import urlpatterns

    return urlpatterns


def set_up(site):
    from cartridge.shop.models import Category
    from django.contrib.sites.models import Site
    from mezzanine.pages.models import RichTextPage

    Site.objects.update_or_create(pk=1, defaults={"domain": "bench.invalid", "name": site["name"]})
    shop = Category.objects.create(title="Shop")
    for name in site["categories"]:
        Category.objects.create(title=name, parent=shop)
    RichTextPage.objects.create(title=site["about_title"], content=common.as_html(site["about"]))


def save(thing):
    from cartridge.shop.models import Category, Product

    fields = {"title": thing["name"], "content": common.as_html(thing["paragraphs"]), "available": thing["stock"] > 0}
    product, is_new = Product.objects.update_or_create(sku=thing["sku"], defaults=fields)  # ids count up, as ours do
    if is_new:
        product.categories.add(Category.objects.get(title=thing["category"]))
        product.related_products.add(*thing["related"])
        picture = common.picture(thing["id"])
        product.images.create(file=default_storage.save(f"uploads/product/{picture.name}", picture))
    price, regular = (thing[name] and Decimal(thing[name]) for name in ("price", "regular_price"))
    variation = {
        "unit_price": regular or price,
        "sale_price": regular and price,
        "num_in_stock": thing["stock"],
        "image": product.images.get(),
    }
    product.variations.update_or_create(sku=thing["sku"], default=True, defaults=variation)
    product.copy_default_variation()
    return product.get_absolute_url()


def remove(number):
    from cartridge.shop.models import Product

    Product.objects.get(pk=number).delete()
