"""A certificate's options and outputs, and how they are read."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from ...._engine.compare import as_set
from ...._engine.fields import HARMLESS, Field, OnChange, Option, Output
from ...._engine.lifecycle import ALLOW_REPLACE
from ...._engine.parse import BeyondRule
from ...._engine.values import Json, State, is_unknown
from ...declarations import WAIT, naming_options, outputs_of
from ...objects import CERTIFICATES, SUCCESSOR_SUFFIX, is_valid, timestamp
from .chain import summary_of

LETSENCRYPT, CUSTOM = SOURCES = ("letsencrypt", "custom_certificate")
UNFINISHED = "unfinished"
"""A key of the live source that says what is left to do. No task has it, so a task that gives a source mends that."""


def _name(text: str) -> str:
    if text.endswith(SUCCESSOR_SUFFIX):
        raise ValueError(f"must not end in {SUCCESSOR_SUFFIX}, which marks a rotation that is under way")
    return text


def _domain(text: Any) -> str:
    if is_unknown(text):
        return str(text)
    try:
        name = str(text).lower().removesuffix(".").encode("idna").decode()
    except UnicodeError:
        name = ""
    if not re.fullmatch(r"(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)+", name):
        raise ValueError(f"must be a domain name such as www.example.com, not {text!r}")
    if not str(text).isascii():  # Python's encoding is an older one than that of browsers and registries.
        raise ValueError(f"must be spelled in ASCII, with xn-- labels, not {text!r}")
    if name.startswith("*"):
        raise BeyondRule(f"must resolve to the load balancer, so it cannot be a wildcard such as {text!r}", name)
    return name


def names_of(common_name: str, others: Any) -> State:
    """The common name counts among the alternative ones, whether or not it is repeated there."""
    rest = (
        others
        if is_unknown(others)
        else as_set([name for name in others or () if name != common_name or is_unknown(name)])
    )
    return {"common_name": common_name, "subject_alternative_name": rest}


def finished(source: Any) -> Any:
    return {key: value for key, value in source.items() if key != UNFINISHED} if isinstance(source, dict) else source


def _when_the_source_changes(before: State, after: State) -> OnChange:
    is_same = all(finished(before[name]) == finished(after[name]) for name in SOURCES)
    return OnChange.UPDATE if is_same else OnChange.REPLACE


OPTIONS = (
    *naming_options(CERTIFICATES, parse=_name),
    Field(
        LETSENCRYPT,
        """Has Scaleway get a certificate from Let's Encrypt, and renew it. A change needs O(allow_replace).

        The load balancer must be public, every name must resolve to it, and port 80 must not lead to a TCP backend.""",
        type="dict",
        options=(
            Option("common_name", "The main domain name.", required=True, parse=_domain, if_empty=HARMLESS),
            Option(
                "subject_alternative_name",
                "All further domain names, in any order.",
                type="list",
                elements="str",
                parse=lambda names: list(map(_domain, names)),
                if_empty=HARMLESS,
            ),
        ),
        excludes=(CUSTOM,),
        parse=lambda given: names_of(given["common_name"], given.get("subject_alternative_name")),
        kept_if_omitted=True,
        on_change=_when_the_source_changes,
        returns="The C(common_name) and C(subject_alternative_name) of one from Let's Encrypt, or null.",
        if_empty=HARMLESS,
    ),
    Field(
        CUSTOM,
        """A certificate of your own. A change needs O(allow_replace).

        Scaleway never returns it, so only its DNS names and its dates are compared.""",
        type="dict",
        options=(
            Option(
                "certificate_chain",
                """The certificate, its unencrypted private key and any intermediate certificates, as one PEM text.

                The key may come first or last, and text between the blocks is dropped.""",
                required=True,
                secret=True,
                if_empty=HARMLESS,
            ),
        ),
        kept_if_omitted=True,
        on_change=_when_the_source_changes,
        returns="The C(dns_names), C(not_valid_before) and C(not_valid_after) of an uploaded one, or null.",
        if_empty=HARMLESS,
    ),
    replace(
        ALLOW_REPLACE,
        doc="""Whether to replace the certificate if its domain names or chain differ. Otherwise the task fails.

        The new one is created first, then takes the old one's place in every frontend, and the old one is deleted.""",
    ),
    WAIT,
)
OUTPUTS = outputs_of(
    CERTIFICATES,
    Output("type", "V(letsencrypt) or V(custom)."),
    Output("status", "V(ready), V(pending) or V(error)."),
    Output("status_details", "Scaleway's reason for the status V(error), or null."),
    Output("common_name", "The main domain name. For an uploaded certificate, its first DNS name."),
    Output("subject_alternative_name", "The further domain names.", type="list"),
    Output("fingerprint", "The fingerprint of one from Let's Encrypt, once it is issued. Otherwise empty."),
    Output("not_valid_before", "When it starts to be valid, in ISO 8601. Null until it is issued."),
    Output("not_valid_after", "When it expires, in ISO 8601. Null until it is issued."),
)


def source_of(certificate: Json) -> State:
    """The type read `letsencryt` until 2026."""
    first, others = certificate["common_name"], certificate.get("subject_alternative_name") or []
    if certificate["type"] != "custom":
        return {LETSENCRYPT: names_of(first.lower(), [name.lower() for name in others]), CUSTOM: None}
    dates = (timestamp(certificate[name]) for name in ("not_valid_before", "not_valid_after"))
    return {LETSENCRYPT: None, CUSTOM: summary_of([first, *others], *dates)}


def from_api(certificate: Json) -> State:
    outline, source = CERTIFICATES.outline(certificate), source_of(certificate)
    successors = certificate.get("successors", ())
    kind = CUSTOM if source[CUSTOM] else LETSENCRYPT
    if certificate["status"] == "error":
        source[kind] |= {UNFINISHED: "issuing it failed"}
    elif outline["_is_rotating"]:
        source[kind] |= {UNFINISHED: "a rotation was interrupted"}
    return (
        outline
        | source
        | {
            "common_name": certificate["common_name"],
            "subject_alternative_name": certificate.get("subject_alternative_name") or [],
            "fingerprint": certificate.get("fingerprint") or "",
            "_has_uploaded_key": any(one["type"] == "custom" for one in (certificate, *successors)),
            "_has_valid_successor": any(map(is_valid, map(CERTIFICATES.outline, successors))),
        }
    )
