import json

import pytest

from vbspider.values.declared import Claim, read_declared


def from_jsonld(*blocks, **head):
    return read_declared({"jsonld": [json.dumps(block) for block in blocks], **head})


def values(declared, field):
    return [claim.value for claim in declared.claims(field)]


def test_the_best_source_comes_first_and_text_is_clean():
    declared = from_jsonld(
        {"@type": "NewsArticle", "headline": "Bridge &amp;amp; <b>tunnel</b>", "keywords": "roads, rail"},
        title="Bridge | Harbour Post",
        meta=[["og:title", "Bridge"], ["og:type", "Article"], ["og:url", "https://example.org/og"]],
        links=[["canonical", "https://example.org/a?b=1&copy=2"]],
    )
    assert declared.claims("title") == [
        Claim("Bridge & tunnel", "jsonld"),
        Claim("Bridge", "og"),
        Claim("Bridge | Harbour Post", "title"),
    ]
    assert declared.types == {"newsarticle", "og:article"}
    assert values(declared, "keywords") == ["roads", "rail"]
    assert declared.first("canonical") == "https://example.org/a?b=1&copy=2"
    assert declared.first("price") is None


def test_references_are_resolved_and_comments_left_out():
    article = {"@type": "BlogPosting", "author": [{"@id": "#ann"}, "Bo Wu"], "comment": {"author": "Cy Ray"}}
    graph = [article, {"@type": "Person", "@id": "#ann", "name": "Ann Lee"}, {"@type": "Comment", "author": "Di Fox"}]
    declared = from_jsonld({"@graph": graph}, meta=[["article:author", "https://example.org/ann"]])
    assert values(declared, "author") == ["Ann Lee", "Bo Wu"]


@pytest.mark.parametrize(
    "script",
    [
        '{"@type": "Article", "headline": "Bridge\nopens"}',
        '{"@type": "Article", "headline": "Bridge opens",}',
        '//<![CDATA[\n{"@type": "Article", "headline": "Bridge opens"};\n//]]>',
        '[\n{"@type": "WebSite"}, {"@type": "Article", "headline": "Bridge opens"}]',
        '{"@type": "Article", "headline": "Bridge opens", "author": {"name": "An',
    ],
)
def test_blocks_are_read_apart_and_leniently(script):
    assert read_declared({"jsonld": ["{" * 5000, "not json", script]}).first("title") == "Bridge opens"


def test_the_pages_own_product_is_chosen():
    kettle = {
        "@type": "Product",
        "name": "Kettle",
        "brand": {"name": "Brew"},
        "review": {"author": "Cy Ray"},
        "offers": {
            "price": 19.9,
            "priceCurrency": "eur",
            "availability": "https://schema.org/SoldOut",
            "priceSpecification": {"priceType": "https://schema.org/StrikethroughPrice", "price": "29.90"},
        },
    }
    declared = from_jsonld({"@type": "Product", "name": "Mug", "offers": {"price": 5}}, kettle, title="Kettle | Shop")
    fields = ["name", "brand", "price", "regular_price", "currency", "availability", "author"]
    assert [values(declared, field) for field in fields] == [
        *(["Kettle"], ["Brew"], ["19.9"], ["29.90"], ["EUR"], ["OutOfStock"], [])
    ]
    assert declared.variants == []


def test_variants():
    members = [
        {
            "name": colour,
            "sku": colour[0],
            "offers": {"price": price, "priceCurrency": "USD", "availability": "InStock"},
        }
        for colour, price in [("Red", "10"), ("Blue", "12")]
    ]
    declared = from_jsonld({"@type": "ProductGroup", "name": "Mug", "hasVariant": members})
    assert declared.first("name") == "Mug"
    assert declared.variants[1:] == [
        {"name": "Blue", "sku": "B", "gtin": None, "price": "12", "currency": "USD", "availability": "InStock"}
    ]


def test_microdata_leaves_out_reviews_and_neighbours():
    rows = [
        ["Product", "", "name", "Kettle"],
        ["Offer", "offers", "price", "19.90"],
        ["Review", "review", "datePublished", "2024-10-15"],
        ["Person", "author", "name", "Cy Ray"],
        ["Product", "", "name", "Mug"],
        ["Offer", "offers", "price", "5.00"],
    ]
    declared = read_declared({"microdata": rows})
    assert [values(declared, field) for field in ("name", "price", "author", "published")] == [
        ["Kettle"],
        ["19.90"],
        [],
        [],
    ]


def test_microdata_leaves_out_commenters():
    rows = [
        ["NewsArticle", "", "headline", "Bridge opens"],
        ["Person", "author", "name", "Ann Lee"],
        ["Comment", "comment", "text", "At last"],
        ["Person", "author", "name", "Cy Ray"],
    ]
    assert values(read_declared({"microdata": rows}), "author") == ["Ann Lee"]


def test_citation_tags():
    meta = [["citation_author", "Lee, Ann"], ["citation_author", "Wu, Bo"], ["dc.identifier", "doi:10.1234/ab.5"]]
    declared = read_declared({"meta": [*meta, ["dc.identifier", "4711"]]})
    assert values(declared, "author") == ["Lee, Ann", "Wu, Bo"]
    assert declared.claims("doi") == [Claim("10.1234/ab.5", "dc")]


def variant(colour, price, **more):
    return {"@type": "Product", "name": f"Mug {colour}", "offers": {"price": price}, **more}


@pytest.mark.parametrize(
    ("group", "pointer"),
    [
        ([{"@type": "ProductGroup", "@id": "#g", "name": "Mug"}], {"isVariantOf": {"@id": "#g"}}),
        ([{"@type": "ProductGroup", "@id": "#g", "name": "Mug"}], {"isVariantOf": "#g"}),
        ([{"@type": "ProductGroup", "productGroupID": 7, "name": "Mug"}], {"inProductGroupWithID": "7"}),
        ([], {"isVariantOf": {"@type": "ProductGroup", "name": "Mug"}}),
    ],
)
def test_variants_may_point_at_their_group(group, pointer):
    declared = from_jsonld([*group, variant("red", 10, **pointer), variant("blue", 12, **pointer)])
    assert declared.first("name") == "Mug"
    assert [(one["name"], one["price"]) for one in declared.variants] == [("Mug red", "10"), ("Mug blue", "12")]


def test_a_variant_with_a_page_of_its_own_speaks_first():
    group = {"@type": "ProductGroup", "name": "Mug", "brand": "Brew", "hasVariant": [variant("red", 10)]}
    declared = from_jsonld(variant("blue", 12, isVariantOf=group))
    assert [values(declared, field)[0] for field in ("name", "price", "brand")] == ["Mug blue", "12", "Brew"]
    assert len(declared.variants) == 2


@pytest.mark.parametrize(
    "offers",
    [
        {"priceSpecification": [{"price": 8, "validForMemberTier": {"@id": "#gold"}}, {"price": 10}]},
        [{"price": 8, "validForMemberTier": "#gold"}, {"price": 10}],
        [{"price": 8, "name": "Member price"}, {"price": 10}],
    ],
)
def test_a_members_offer_is_left_out(offers):
    declared = from_jsonld({"@type": "Product", "name": "Mug", "offers": offers})
    assert (values(declared, "price"), declared.variants) == (["10"], [])


def test_another_pages_product_is_left_out():
    head = {"title": "Kettle | Shop", "jsonld": [json.dumps(variant("red", 10, url="/mug"))]}
    assert read_declared(head, "https://shop.example/kettle").first("price") is None
    assert read_declared(head, "https://shop.example/mug?from=home").first("price") == "10"


@pytest.mark.parametrize(
    ("more", "prices"),
    [
        ({"referenceQuantity": {"value": 100, "unitCode": "GRM"}}, ["39"]),
        ({"referenceQuantity": {"value": 1, "unitText": "kg"}}, ["39"]),
        ({"billingDuration": 12}, ["39"]),
        ({"referenceQuantity": {"value": 1, "unitCode": "C62"}}, ["7.8", "39"]),
        ({"referenceQuantity": {"value": 200, "unitCode": "MLT", "valueReference": {"value": 100}}}, ["7.8", "39"]),
    ],
)
def test_the_price_of_a_measure_is_left_out(more, prices):
    offer = {"priceSpecification": [{"price": 7.8, **more}, {"price": 39}]}
    assert values(from_jsonld({"@type": "Product", "name": "Tea", "offers": offer}), "price") == prices


@pytest.mark.parametrize("prefix", ["schema:", "http://schema.org/"])
def test_names_may_be_compact_or_full_iris(prefix):
    offer = {f"{prefix}price": 5, f"{prefix}availability": {"@id": f"{prefix}OutOfStock"}}
    declared = from_jsonld({"@type": f"{prefix}Product", f"{prefix}offers": offer})
    assert (declared.first("price"), declared.first("availability")) == ("5", "OutOfStock")


@pytest.mark.parametrize(("query", "skus"), [("?variant=2", ["B"]), ("", ["A", "B"]), ("?variant=3", ["A", "B"])])
def test_an_address_may_select_one_of_the_offers(query, skus):
    offers = [{"sku": sku, "price": 5, "url": f"/mug?variant={number}"} for number, sku in enumerate("AB", 1)]
    head = {"jsonld": [json.dumps({"@type": "Product", "name": "Mug", "offers": offers})]}
    assert values(read_declared(head, f"https://shop.example/mug{query}"), "sku") == skus
