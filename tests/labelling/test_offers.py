"""Which price, currency, code and state of stock belong to the product that a page shows."""

import json
from decimal import Decimal

import pytest

from vbspider.analysis import Options, analyse

URL = "https://shop.example/coat"
FORM = "<form><label>Quantity <input type=number value=1></label> <button>Add to basket</button></form>"
SIZES = {"Small": ("39.99", "5012345678900"), "Medium": ("44.99", "5012345678917"), "Large": ("49.99", "5012345678924")}


@pytest.fixture
def read(render):
    def item(offer, declared=None, *, url=URL, lang="en", header="", name="Wool winter coat", page_type="product"):
        product = {"@type": "Product", "name": name, **(declared or {})}
        script = f"<script type=application/ld+json>{json.dumps(product)}</script>" if declared else ""
        html = f"""<!doctype html><html lang={lang}><title>{name}</title>{script}
            <style>main{{width:700px;margin:auto}}.big{{font-size:28px}}</style>
            <header><ul>{header}<li><a href=/>Home</a><li><a href=/coats>Coats</a></ul></header>
            <main><img src=/coat.jpg width=400 height=400><h1>{name}</h1>{offer}<h2>Description</h2>
            <p>It is cut from boiled wool, has two deep pockets and comes with a guarantee of two years.</p></main>"""
        return analyse(render(html, url), Options(page_type)).item

    return item


def price(text):
    return f"<p class='price big'>{text}</p>"


def group(*, gone="", name="Wool winter coat - {}", same_price=None):
    members = [
        {
            "@type": "Product", "name": name.format(size), "size": size, "sku": f"44E01-{size[0]}", "gtin13": gtin,
            "offers": {
                "url": f"{URL}?size={size.lower()}", "price": same_price or amount, "priceCurrency": "GBP",
                "availability": "schema:OutOfStock" if size == gone else "schema:InStock",
            },
        }
        for size, (amount, gtin) in SIZES.items()
    ]  # fmt: skip
    return {"@type": "ProductGroup", "variesBy": ["https://schema.org/size"], "hasVariant": members}


@pytest.mark.parametrize(
    ("url", "same_price"), [(f"{URL}?size=large&utm_source=mail", "49.99"), (URL, None)], ids=["by address", "by price"]
)
def test_the_variant_on_show_has_its_own_codes_and_stock(read, url, same_price):
    item = read(price("£49.99"), group(gone="Large", same_price=same_price), url=url)
    assert (item.sku, item.gtin, item.availability) == ("44E01-L", "5012345678924", "OutOfStock")
    assert len(item.variants) == 3


def test_a_lowest_price_selects_no_variant(read):
    assert read(price("From £39.99") + FORM, group(gone="Small")).availability == "InStock"


def test_variants_of_one_name_are_told_apart(read):
    item = read(price("£39.99") + FORM, group(name="Coat"))
    assert [one.name for one in item.variants] == ["Coat - Small", "Coat - Medium", "Coat - Large"]


def test_the_label_of_radio_buttons_is_no_variant(read):
    radios = "".join(f"<div><input type=radio name=a> <label>{size} (+£4.00)</label></div>" for size in SIZES)
    item = read(f"{price('£42.00')}<h3>Your Options</h3><div><label>Lining</label><div>{radios}</div></div>{FORM}")
    assert [one.name for one in item.variants] == list(SIZES)


@pytest.mark.parametrize(("shown", "currency"), [("$54.00", "CAD"), ("$39.00", "USD"), ("$41.00", "USD")])
def test_the_currency_is_that_of_the_price_shown(read, shown, currency):
    offers = [{"price": amount, "priceCurrency": code} for amount, code in [(35, "EUR"), (39, "USD"), (54, "CAD")]]
    item = read(price(shown) + FORM, {"offers": offers})
    assert (item.price, item.currency, item.variants) == (Decimal(shown[1:]), currency, [])


@pytest.mark.parametrize(
    ("header", "currency"),
    [
        ("<li>$<ul hidden><li><a href=?cur=EUR>Euro</a><li><a href=?cur=NZD>Dollar</a></ul>", "NZD"),
        ("<li>Prices are in Canadian dollars", "CAD"),
        ("<li><a href=?cur=USD>Switch</a>", None),
    ],
)
def test_a_page_may_say_what_its_dollar_is(read, header, currency):
    assert read(price("$42.00") + FORM, header=header).currency == currency


def test_a_declared_former_price_counts_only_with_its_own_price(read):
    prices = [{"price": 59, "priceType": "schema:StrikethroughPrice"}, {"price": 39}]
    declared = {"offers": {"priceCurrency": "GBP", "priceSpecification": prices}}
    assert [read(price(shown) + FORM, declared).regular_price for shown in ("£39.00", "£45.00")] == [59, None]


@pytest.mark.parametrize(("mark", "currency"), [("CHF", "CHF"), ("ر.س", "SAR"), ("₪", "ILS")])
def test_a_price_in_any_currency_is_the_same_sign_of_a_product(read, mark, currency):
    item, twin = (read(f"<p class=big>189.00 {one}</p><p>Sold out</p>", page_type="auto") for one in (mark, "EUR"))
    assert (item.page_type, item.price, item.currency) == ("product", 189, currency)
    assert item.confidence["page_type"] == pytest.approx(twin.confidence["page_type"], abs=0.01)


@pytest.mark.parametrize(
    ("offer", "state"),
    [
        (f"<p>Availability: Out of stock</p>{FORM}", "OutOfStock"),
        (f"<dl><dt>Verfügbarkeit<dd>Nicht auf Lager</dl>{FORM}", "OutOfStock"),
        (f"<p class='stock unavailable'>Sold out</p>{FORM}", "OutOfStock"),
        (
            "<p><s>Available online</s></p><p>Not available now.</p><button disabled>Buy now</button>",
            "OutOfStock",
        ),
        (f"<p>Availability: In stock</p><p>Collection: not available</p>{FORM}", "InStock"),
        (f"<p class=stock hidden>Sold out</p>{FORM}", "InStock"),
    ],
)
def test_a_stated_lack_of_stock_outweighs_the_order_form(read, offer, state):
    assert read(price("£42.00") + offer).availability == state


def test_a_declared_lack_of_stock_outweighs_a_quantity_box(read):
    declared = {"offers": {"price": 42, "availability": "https://schema.org/OutOfStock"}}
    assert read(price("£42.00") + "<label>Quantity <input value=1></label>", declared).availability == "OutOfStock"


def test_a_size_in_the_name_is_no_count(read):
    item = read(f"{price('￥489.00')}<p>库存 260 件</p>{FORM}", lang="zh", name="牛皮单肩包 中号22*14*4 现货")
    assert item.stock_count == 260


@pytest.mark.parametrize(
    ("line", "sku"), [("Product Code: Coat 20", "Coat 20"), ("SKU: FO_wool-coat", "FO_wool-coat"), ("SKU: N/A", None)]
)
def test_a_labelled_code_may_be_words_and_the_telephone_is_none(read, line, sku):
    assert read(f"<p>{line}</p>{price('£42.00')}{FORM}", header="<li><a href=/contact>015394488</a>").sku == sku


def test_a_shown_sku_goes_before_a_declared_barcode(read):
    product = {"@type": "Product", "name": "Coat", "sku": "5012345678924", "offers": {"price": "42.00"}}
    item = read(f"<p>SKU: WC-204</p><p>Item: 5012345678924</p>{price('£42.00')}{FORM}", product)
    assert item.sku == "WC-204"


def entries(render, records):
    html = f"<!doctype html><html lang=en><title>Cookware</title><h1>Cookware</h1><ul>{records}</ul>"
    item = analyse(render(html, "https://shop.example/cookware?page=2"), Options("listing")).item
    return [(one.name, str(one.price)) for one in item.entries]


def test_an_entrys_name_and_price_may_share_a_line(render):
    goods = [("Alder Kettle", "12.50"), ("Birch Toaster", "20.50"), ("Gift Card £50", "45.00"), ("Elm Ladle", "9.00")]
    records = "".join(
        f"<li><img src=/{at}.jpg width=90 height=90> <a href=/item/{at}>{name}</a> <b>£{amount}</b>"
        for at, (name, amount) in enumerate(goods)
    )
    assert entries(render, records) == goods


def test_a_lone_entry_has_its_price_with_tax(render):
    record = """<li><a href=/item/4><img src=/4.jpg width=180 height=180></a><h4><a href=/item/4>Ridge Stove</a></h4>
        <div class=price><span>£42.00</span> <span>Before VAT: £35.00</span></div>"""
    assert entries(render, record) == [("Ridge Stove", "42.00")]
