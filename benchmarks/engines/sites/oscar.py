"""django-oscar, a shop, with its own storefront."""

from ..content.shop import shop
from ..content.things import Thing
from .django import DjangoEngine


class Oscar(DjangoEngine):
    name = "oscar"
    packages = (
        "django-oscar==4.2.1",
        "django==5.2.20",
        "django-haystack==3.4.0",
        "django-treebeard==7.1.0",
        "sorl-thumbnail==12.11.0",
        "whoosh==2.7.4",
    )
    content = shop()

    def main_fields(self, thing: Thing) -> dict[str, object]:
        return thing.main_fields() | {"regular_price": None}  # Oscar has no struck prices
