"""A proxy and a resolver that know only the tests' own servers, so that made-up host names never leave the machine."""

import http.client
from base64 import b64encode
from ipaddress import ip_address
from urllib.parse import urlsplit

from conftest import Reply, Site
from scrapy.resolver import CachingThreadedResolver
from twisted.internet import defer, error

RESOLVER = {"TWISTED_DNS_RESOLVER": "network.Resolver"}


class Resolver(CachingThreadedResolver):
    """Names under .internal are on loopback, and no other exists: those are public, and only a Proxy reaches them."""

    def getHostByName(self, name, timeout=()):
        if name.endswith(".internal") or name == "localhost":
            return defer.succeed("127.0.0.1")
        try:
            return defer.succeed(str(ip_address(name)))
        except ValueError:
            return defer.fail(error.DNSLookupError(name))


class _Forwarding(dict):
    def __init__(self, forward):
        self.forward = forward

    def get(self, path, default=None):
        return self.forward


class Proxy(Site):
    """An HTTP proxy to `sites`: port, or host name without one -> Site. It marks what it forwards with a Via header."""

    def __init__(self, sites, login=None):
        super().__init__({})
        self.sites, self.login, self.pages = sites, login, _Forwarding(self._forward)

    def _forward(self, request):
        if self.login and request.headers["Proxy-Authorization"] != f"Basic {b64encode(self.login.encode()).decode()}":
            return Reply(status=407, headers={"Proxy-Authenticate": 'Basic realm="tests"'})
        url = urlsplit(request.path)
        if not (site := self.sites.get(url.port or url.hostname)):
            return Reply(status=404)
        headers = {name: value for name, value in request.headers.items() if not name.startswith("Proxy-")}
        connection = http.client.HTTPConnection("127.0.0.1", site.server_port)
        path = url.path + (f"?{url.query}" if url.query else "")
        connection.request(request.command, path, request.body or None, headers | {"Via": self.url})
        answer = connection.getresponse()
        reply = Reply(answer.read(), answer.status, dict(answer.getheaders()))
        connection.close()
        return reply
