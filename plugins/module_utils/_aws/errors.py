"""Translates botocore's exceptions into the engine's."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from .._engine.errors import Busy, CloudError, Denied, Interrupted, InvalidInput, Unauthenticated, Unreachable

ErrorTypes = Mapping[str, type[CloudError]]
"""What AWS's error codes mean."""

COMMON: ErrorTypes = {
    **dict.fromkeys(("AccessDenied", "AccessDeniedException", "UnauthorizedOperation"), Denied),
    **dict.fromkeys(
        ("Throttling", "ThrottlingException", "RequestThrottled", "RequestLimitExceeded", "PriorRequestNotComplete"),
        Busy,
    ),
    **dict.fromkeys(
        (
            "ExpiredToken",
            "ExpiredTokenException",
            "IncompleteSignature",
            "InvalidClientTokenId",
            "InvalidSecurity",
            "InvalidSignatureException",
            "SignatureDoesNotMatch",
            "UnrecognizedClientException",
        ),
        Unauthenticated,
    ),
}


@contextmanager
def translated(particular: ErrorTypes | None = None) -> Iterator[None]:
    from botocore import exceptions as sdk
    from botocore.parsers import ResponseParserError

    try:
        yield
    except sdk.ClientError as error:
        raise _from_reply(error.response, {**COMMON, **(particular or {})}) from error
    except sdk.SSLError as error:
        raise CloudError(str(error), advice="Check endpoint_url, or name the authority in aws_ca_bundle.") from error
    except sdk.ConnectionError as error:
        raise Unreachable(str(error)) from error
    except (sdk.HTTPClientError, sdk.IncompleteReadError, ResponseParserError) as error:
        raise Interrupted(str(error)) from error
    except sdk.ConfigParseError as error:
        raise InvalidInput(str(error), advice="It must be an INI file in UTF-8, without a byte-order mark.") from error
    except sdk.BotoCoreError as error:
        raise InvalidInput(str(error)) from error


def refuse_web_page(response_dict: dict[str, Any], **event: Any) -> None:
    """botocore would read a proxy's page as an empty reply, or as an error with no message."""
    status = response_dict["status_code"]
    start = response_dict["body"].lstrip()[:9].lower()
    is_plain_text = status < 300 and start and not start.startswith((b"{", b"<"))
    if is_plain_text or start.startswith((b"<html", b"<!doctype")):
        error = Interrupted if status >= 500 or status == 429 else Unreachable
        raise error(f"the endpoint answered HTTP {status} with a web page, not as AWS does")


def _from_reply(reply: dict[str, Any], types: ErrorTypes) -> CloudError:
    error = reply.get("Error", {})
    status = reply["ResponseMetadata"].get("HTTPStatusCode", 0)
    by_status = Interrupted if status >= 500 else Busy if status == 429 else CloudError
    # SQS has two codes for an error: a legacy one, and the one in its model.
    error_type = types.get(error.get("QueryErrorCode")) or types.get(error.get("Code")) or by_status
    return error_type(error.get("Message") or f"HTTP {status}", code=error.get("Code"))
