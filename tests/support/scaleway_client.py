"""Plain HTTP to the Scaleway emulator, for what the SDK cannot send or hides."""

import json
from http.client import HTTPConnection
from urllib.parse import urlencode

from converge_sandbox.scaleway import LB_ID, SECRET_KEY, WEB_BACKEND_ID, ZONE

FRONTEND = {"name": "www", "inbound_port": 443, "backend_id": WEB_BACKEND_ID}
RULE = {"name": "rule", "index": 1, "action": {"type": "deny"}}
LB = f"/lbs/{LB_ID}"


class Api:
    def __init__(self, sandbox, zone=ZONE, token=SECRET_KEY):
        self.host = sandbox.urls["scaleway"].removeprefix("http://")
        self.prefix = f"/lb/v1/zones/{zone}"
        self.token = token

    def send(self, method, path, body=None, **query):
        """The status and the parsed body."""
        connection = HTTPConnection(self.host, timeout=10)
        url = f"{self.prefix}{path}?{urlencode(query)}"
        connection.request(method, url, json.dumps(body or {}), {"X-Auth-Token": self.token})
        with connection.getresponse() as reply:
            return reply.status, json.loads(reply.read() or "null")

    def ok(self, method, path, body=None, **query):
        status, reply = self.send(method, path, body, **query)
        assert status == (204 if method == "DELETE" else 200), reply
        return reply

    def refusal(self, method, path, body=None, **query):
        """The status, and the argument at fault or else the error's type or message."""
        status, reply = self.send(method, path, body, **query)
        argument = reply.get("details", [{}])[0].get("argument_name")
        return status, argument or reply.get("type") or reply.get("message")

    def frontend(self, **fields):
        """Creates a frontend on the demo LB and returns its path."""
        return "/frontends/" + self.ok("POST", f"{LB}/frontends", FRONTEND | fields)["id"]

    def names(self, path, **query):
        return [item["name"] for item in self.ok("GET", path, **query)[path.rpartition("/")[2]]]
