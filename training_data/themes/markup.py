"""Small edits to an lxml tree."""

from lxml.html import HtmlElement, fragment_fromstring

from training_data.site import Site
from training_data.themes.packages import ThemeError

BOX = "display:inline-block;max-width:100%;height:auto;background:#ccc"


def every(root: HtmlElement, selector: str) -> list[HtmlElement]:
    return root.cssselect(selector) if selector else []


def one(root: HtmlElement, selector: str) -> HtmlElement:
    if found := every(root, selector):
        return found[0]
    raise ThemeError(f"the template has no {selector!r}")


def drop(root: HtmlElement, selector: str) -> None:
    for element in every(root, selector):
        element.drop_tree()


def fill(element: HtmlElement, html: str) -> None:
    parsed = fragment_fromstring(html, create_parent=True)
    element.text, element[:] = parsed.text, list(parsed)


def _elements(html: str) -> list[HtmlElement]:
    return list(fragment_fromstring(html, create_parent=True))


def put_inside(element: HtmlElement, html: str) -> None:
    element.extend(_elements(html))


def put_before(element: HtmlElement, html: str) -> None:
    for new in _elements(html):
        element.addprevious(new)


def put_after(element: HtmlElement, html: str) -> None:
    for new in reversed(_elements(html)):
        element.addnext(new)


def set_picture(s: Site, element: HtmlElement, width: int, height: int, alt: str = "") -> str:
    """Make the element a sized box, and give its address. One that the theme paints as a background gets a picture."""
    if element.tag != "img":
        fill(element, '<img style="width:100%;">')
        element.attrib.pop("class", None)
        element = element[0]
    address = s.picture_url()
    style = f"{element.get('style', '')};{BOX};aspect-ratio:{width}/{height}"
    element.attrib.update({"width": str(width), "height": str(height), "alt": alt, "style": style.lstrip(";")})
    element.set("src", address.removeprefix(s.origin if s.has("relative pictures") else ""))
    return address
