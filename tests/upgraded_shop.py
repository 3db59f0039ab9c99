"""The site whose states earlier releases wrote, in format1/state and format2/state."""

from conftest import Reply
from shop import category, product
from stories import story

ORIGIN = "http://shop.example"


def pages(session="3af3014be921431a90690546"):
    def tagged(request):
        unchanged = request.headers["If-None-Match"] == '"1"'
        return Reply(status=304) if unchanged else Reply(product("Spare lid", "9.00"), headers={"ETag": '"1"'})

    found = {"/pot": product("Round pot", "49.00"), "/pan": product("Deep pan", "20.00"), "/lid": tagged}
    found |= {"/wok": product("Wide wok", "31.00"), "/news/alby": story("Alby"), "/news/brack": story("Brack")}
    return found | {"/": category([*list(found)[:-1], f"/news/brack?sessionid={session}"])}
