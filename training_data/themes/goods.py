"""An invented product, and its prices as a shop shows them."""

from dataclasses import dataclass
from html import escape

from training_data.phrases import expand
from training_data.prices import amount, money, struck
from training_data.site import Site
from training_data.themes.declarations import Theme


@dataclass(frozen=True)
class Product:
    name: str
    brand: str
    model: str  # the maker's number, which is not the shop's code
    code: str
    path: str
    in_stock: bool
    price: float  # 0 where the shop shows none
    regular_price: float
    highest_price: float  # of a range

    @property
    def prices(self) -> dict[str, str]:
        both = {"price": self.price, "regular_price": self.regular_price}
        return {name: f"{value:.2f}" for name, value in both.items() if value}


def invent(s: Site) -> Product:
    brand, code = s.say("brand"), s.word("sku_value")
    model = "".join(s.rng.choices("ABCDEFGHKLMRSTVWZ", k=s.rng.randint(2, 3))) + s.rng.choice(["-", ""])
    model += str(s.rng.randint(20, 9900)) + s.rng.choice(["", "", "B", "/W"])
    name = " ".join([*[brand] * s.maybe(0.5), s.say("product"), *[model] * s.maybe(0.15)])
    slug = expand("{quality}-{colour}-{term_slug}-{nick}", "en", s.rng).lower()
    path = s.pick("path", "/products/{slug}", "/shop/{slug}/", "/{slug}.html", "/p/{code}", "/item/{slug}/{code}.html")
    in_stock = s.maybe(0.72)
    price = amount(s) if s.maybe(0.97 if in_stock else 0.7) else 0
    dearer = round(price * s.rng.uniform(1.12, 1.9)) + price % 1 * s.has("odd regular prices")
    regular, highest = s.rng.choices([(0, 0), (dearer, 0), (0, dearer)], [48, 40, 12])[0]
    return Product(name, brand, model, code, path.format(slug=slug, code=code), in_stock, price, regular, highest)


def price_markup(s: Site, theme: Theme, product: Product, named: bool = False) -> str:
    """With `named`, each price follows a word that says which it is."""

    def label(key: str) -> str:
        return s.span("label", escape(s.word(key)), s.word("colon"), " ", css="font-size:14px") * named

    now = money(s, product.price, s.has("split prices", 0.4))
    if product.highest_price:
        now += s.pick("range", " - ", " – ", "–", " ~ " if s.zh else " - ") + money(s, product.highest_price)
    if not product.regular_price:
        return label("now") + now
    old = theme.old_price.replace("~", money(s, product.regular_price)) or struck(s, product.regular_price)
    now = s.span("price", now, css=s.pick("sale colour", "", "color:#d22"))
    return ("<br>" if named else " ").join(s.order("prices", label("now") + now, label("was") + old))
