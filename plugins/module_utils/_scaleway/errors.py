"""Translates Scaleway's error replies, and the exceptions of requests, into the engine's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .._engine.errors import Busy, CloudError, Denied, Interrupted, InvalidInput, NotFound, Unauthenticated, Unreachable
from .._engine.values import as_json


class Rejected(CloudError):
    """Refused for what the request holds, not for who sent it or when."""


BY_STATUS: dict[int, type[CloudError]] = {401: Unauthenticated, 403: Denied, 408: Interrupted, 429: Busy}


@contextmanager
def translated(url: str) -> Iterator[None]:
    from requests import exceptions
    from urllib3.exceptions import MaxRetryError

    try:
        yield
    except exceptions.RequestException as error:
        cause = error.args[0] if error.args else error
        if isinstance(error, ValueError):
            raise InvalidInput(f"cannot send a request to {url}: {error}") from error
        if not isinstance(cause, MaxRetryError):  # urllib3 wraps only the faults that come before the request.
            raise Interrupted(f"no complete reply from {url}: {cause}") from error
        reason = re.sub(r"^\S.*?[)>]: ", "", str(cause.reason))
        if isinstance(error, exceptions.SSLError):
            raise CloudError(
                f"no TLS connection to {url}: {reason}",
                advice="Check api_url, or name the certificate authority in REQUESTS_CA_BUNDLE.",
            ) from error
        raise Unreachable(
            f"cannot connect to {url}: {reason}", advice="Check api_url, and the network or proxy."
        ) from error
    except OSError as error:  # A certificate bundle that cannot be read.
        raise InvalidInput(str(error), advice="Check REQUESTS_CA_BUNDLE.") from error


def check_reply(reply: Any) -> None:
    status = reply.status_code
    if status == 204 and reply.request.method == "DELETE":
        return
    try:
        body = reply.json()
    except ValueError:
        body = None
    if not body or not isinstance(body, dict) or 300 <= status < 400:
        raise _from_stranger(status, reply.request.method)
    if status >= 400:
        raise _from_scaleway(status, body)


def _from_stranger(status: int, method: str) -> CloudError:
    """A proxy's page, an empty body or a redirect. It says nothing of the resource, nor of the key's permissions."""
    message = f"the endpoint answered HTTP {status}, but not with JSON as Scaleway does"
    if status == 429:
        return Busy(message)
    if status >= 500 or (status < 300 and method != "GET"):
        return Interrupted(message)
    return Unreachable(message, advice="Check api_url and any proxy. Redirects are not followed.")


def _from_scaleway(status: int, body: dict[str, Any]) -> CloudError:
    """The Load Balancer API often gives no type, so the message has to tell what the status does not."""
    message = str(body.get("message") or f"HTTP {status}")
    said = f"{body.get('type') or ''} {message}".strip().lower()
    error_type = Interrupted if status >= 500 else BY_STATUS.get(status, Rejected)
    if status == 404 and "message" in body and said != "not found":  # A bare "Not Found" is about the URL.
        error_type = NotFound
    elif status < 500 and "transient" in said:
        error_type = Busy
    elif status == 403 and re.search(r"quota|\blocked", said):
        error_type = Rejected
    if details := body.get("details") or body.get("help_message") or body.get("fields"):
        message += f" {as_json(details)}"
    return error_type(message, code=str(body.get("type") or status))
