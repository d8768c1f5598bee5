"""Domain names as Route 53 stores and sorts them."""

import re

from ..quirks import Quirks
from ..wire import AwsError

# Spaces, control characters and bytes above 176 (octal) must be sent escaped.
SENT_LABEL = re.compile(r"(?:\\[0-3][0-7]{2}|[!-\[\]-~]){1,63}")
ESCAPE = re.compile(r"\\([0-7]{3})")
NEEDS_ESCAPE = re.compile(rb"[^a-z0-9_-]")


def canonical(name: str, quirks: Quirks, error_code: str) -> str:
    """Lower-case, with a trailing dot, and everything outside `a-z0-9_-` as an octal escape."""
    invalid = AwsError(error_code, f"{name} is not a valid DNS name.")
    if quirks.converts_unicode_names and not name.isascii():
        try:
            name = name.encode("idna").decode()
        except UnicodeError:
            raise invalid from None
    sent = name.removesuffix(".").split(".")
    if not all(map(SENT_LABEL.fullmatch, sent)):
        raise invalid
    labels = [ESCAPE.sub(lambda match: chr(int(match[1], 8)), label).encode("latin-1").lower() for label in sent]
    if sum(len(label) + 1 for label in labels) > 255:
        raise invalid
    return "".join(NEEDS_ESCAPE.sub(lambda match: b"\\%03o" % ord(match[0]), label).decode() + "." for label in labels)


def sort_key(name: str) -> str:
    """`www.example.com.` sorts as `com.example.www.`"""
    return ".".join(reversed(name.split(".")[:-1])) + "."


def is_within(name: str, domain: str) -> bool:
    return f".{name}".endswith(f".{domain}")
