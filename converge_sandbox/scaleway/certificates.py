"""Certificates. One from Let's Encrypt is pending at first; an uploaded chain is not parsed."""

from hashlib import sha256

from . import errors, lbs
from .exchange import Exchange
from .fields import Fields, Json
from .records import Certificate, Frontend, Lb

NEVER = "0001-01-01T00:00:00Z"
LIFETIME = 90 * 86400 * 10**9


def view(exchange: Exchange, certificate: Certificate, instances: bool = False) -> Json:
    return exchange.show(certificate) | {"lb": lbs.view(exchange, certificate.parent, instances)}


def describe(body: Fields) -> Json:
    """A new certificate's fields, before it is issued."""
    is_custom = "custom_certificate" in body
    body.require("type", is_custom != ("letsencrypt" in body), "set either letsencrypt or custom_certificate")
    source = body.nested("custom_certificate" if is_custom else "letsencrypt")
    if is_custom:
        source.require("certificate_chain", "BEGIN CERTIFICATE" in source.text("certificate_chain"), "must be PEM")
    return {
        "name": body.text("name"),
        "type": "custom" if is_custom else "letsencrypt",
        "common_name": "" if is_custom else source.text("common_name"),
        "subject_alternative_name": source.texts("subject_alternative_name"),
        "status": "pending",
        "status_details": None,
        "fingerprint": "",
        "not_valid_before": NEVER,
        "not_valid_after": NEVER,
    }


def issue(exchange: Exchange, certificate: Certificate) -> None:
    certificate.fields |= {
        "status": "ready",
        "fingerprint": sha256(certificate.id.encode()).hexdigest()[:40],
        "not_valid_before": exchange.stamp(exchange.now)[:19] + "Z",
        "not_valid_after": exchange.stamp(exchange.now + LIFETIME)[:19] + "Z",
    }


def create(exchange: Exchange) -> Json:
    lb = exchange.find(Lb)
    exchange.require_ready(lb)
    exchange.require_room("certificates", lb.all(Certificate), exchange.quirks.max_certificates)
    certificate = exchange.add(Certificate(describe(exchange.body), lb, polls_left=exchange.quirks.transient_polls))
    if certificate.fields["type"] == "custom":
        issue(exchange, certificate)
    exchange.reconfigure(lb)
    return view(exchange, certificate, instances=True)


def list_all(exchange: Exchange) -> Json:
    return exchange.page("certificates", exchange.find(Lb).all(Certificate), lambda found: _poll(exchange, found))


def get(exchange: Exchange) -> Json:
    return _poll(exchange, exchange.find(Certificate))


def update(exchange: Exchange) -> Json:
    certificate = exchange.find(Certificate)
    exchange.update(certificate, {"name": exchange.body.text("name")})
    return view(exchange, certificate)


def delete(exchange: Exchange) -> None:
    certificate = exchange.find(Certificate)
    exchange.require_ready(certificate.parent)
    if any(certificate.id in frontend.fields["certificate_ids"] for frontend in certificate.parent.all(Frontend)):
        raise errors.in_use("the certificate is used by a frontend")
    exchange.account.remove(certificate)
    exchange.reconfigure(certificate.parent)


def _poll(exchange: Exchange, certificate: Certificate) -> Json:
    if certificate.polls_left:
        certificate.polls_left -= 1
    elif certificate.fields["status"] == "pending":
        issue(exchange, certificate)
    return view(exchange, certificate)
