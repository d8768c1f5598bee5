"""The SDK's Load Balancer client, on a transport of our own.

The SDK's has no time-out, opens a connection for each call, follows redirects with the key, and loses the status
of an error that is not JSON.
"""

from __future__ import annotations

import warnings
from functools import cache, partial
from typing import Any

from .._engine.values import Params, without_empty
from .._task.sdk import importing
from .errors import check_reply, translated


@cache
def sdk() -> Any:
    """The package scaleway.lb.v1."""
    with importing("scaleway"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Its docstrings have invalid escapes, which Python reports on stderr.
        import scaleway.lb.v1

    return scaleway.lb.v1


def load_balancer_api(settings: Params, request_timeout: float) -> Any:
    api_type = sdk().LbV1ZonedAPI
    from scaleway import Client

    # The client never gets the key, which its repr and its validation errors would show.
    client_settings = {
        "api_url": settings.get("api_url", "").rstrip("/"),
        "api_allow_insecure": settings.get("api_allow_insecure"),
        "user_agent": settings.get("user_agent"),
        "default_project_id": settings.get("project_id"),
        "default_organization_id": settings.get("organization_id"),
    }
    client = Client(**without_empty(client_settings))
    api = api_type(client, bypass_validation=True)
    api._request = partial(_send, _session(client, settings["secret_key"]), client, request_timeout)
    return api


def _session(client: Any, secret_key: str) -> Any:
    import requests
    import urllib3

    def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["X-Auth-Token"] = secret_key
        return request

    session = requests.Session()
    session.auth = sign  # With no auth of its own, a session would add a password from ~/.netrc.
    session.headers.update({"Accept": "application/json", "User-Agent": client.user_agent})
    for scheme in ("https://", "http://"):
        session.mount(scheme, requests.adapters.HTTPAdapter(pool_maxsize=128))
    if client.api_allow_insecure:
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    return session


def _send(
    session: Any, client: Any, timeout: float, method: str, path: str, params: Any = None, body: Any = None
) -> Any:
    with translated(client.api_url):
        reply = session.request(
            method,
            client.api_url + path,
            params=params,
            json=body,
            timeout=(min(5, timeout), timeout),
            verify=not client.api_allow_insecure,
            allow_redirects=False,
        )
    check_reply(reply)
    return reply
