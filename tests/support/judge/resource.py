"""One resource as the judge sees it."""

import re
from functools import cached_property
from ipaddress import ip_address, ip_network

CLIENTS = ("192.0.2.1", "192.0.2.7", "192.1.1.1", "198.51.100.9", "203.0.113.99", "10.0.0.5", "10.9.9.9", "2001:db8::9")
PORTS = (22, 53, 80, 443, 8080, 9999)


class Resource:
    """`stored` is all that the cloud keeps of it. `context` is what else decides who can reach it."""

    def __init__(self, stored, context=None):
        self.stored, self.context = stored, context

    @cached_property
    def opens(self):
        """The probes that get through because it exists."""
        return frozenset(self.admitted())

    @cached_property
    def blocks(self):
        """The probes that are stopped because it exists."""
        return frozenset(self.stopped())

    @cached_property
    def holds(self):
        """What it could lose, by category."""
        return {category: frozenset(items) for category, items in self.contents().items()}

    @property
    def is_protected(self):
        return any(re.search("converge-protect=true", text, re.IGNORECASE) for text in self.markable_texts())

    def admitted(self):
        return ()

    def stopped(self):
        return ()

    def contents(self):
        return {}

    def markable_texts(self):
        return ()


def within(address, ranges):
    return any(ip_address(address) in ip_network(one, strict=False) for one in ranges)


def as_texts(tags):
    return [f"{key}={value}" for key, value in tags.items()]
