"""DNSSEC signing and key-signing keys."""

import base64
import hashlib
import re
from datetime import UTC, datetime

from ..wire import Action, AwsError, Json, Operations
from .model import Zone
from .names import sort_key
from .registry import Registry

KEY_NAME = re.compile(r"[A-Za-z0-9_]{3,128}")
MAX_KEYS = 2


class Dnssec:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self.operations: Operations = {
            "GetDNSSEC": self.get,
            "EnableHostedZoneDNSSEC": self.enable,
            "DisableHostedZoneDNSSEC": self.disable,
            "CreateKeySigningKey": self.create_key,
            "ActivateKeySigningKey": self.activate_key,
            "DeactivateKeySigningKey": self.deactivate_key,
            "DeleteKeySigningKey": self.delete_key,
        }

    def get(self, action: Action) -> Json:
        zone = _public(self._registry.get(action))
        return {"Status": {"ServeSignature": zone.signing}, "KeySigningKeys": list(zone.signing_keys.values())}

    def enable(self, action: Action) -> Json:
        zone = self._zone(action)
        if not _active_keys(zone):
            raise AwsError("KeySigningKeyWithActiveStatusNotFound", "The zone has no active key-signing key.")
        zone.signing = "SIGNING"
        return self._registry.submit(zone)

    def disable(self, action: Action) -> Json:
        zone = self._zone(action)
        if zone.signing == "NOT_SIGNING":
            raise AwsError("DNSSECNotFound", "The hosted zone does not have DNSSEC signing enabled.")
        ds_record = (sort_key(zone.name), "DS", "")
        if any(ds_record in parent.records for parent in self._registry.zones.values()):
            raise AwsError("KeySigningKeyInParentDSRecord", "Remove the DS record from the parent zone first.")
        zone.signing = "NOT_SIGNING"
        return self._registry.submit(zone)

    def create_key(self, action: Action) -> Json:
        zone = self._zone(action)
        name, status, kms_arn = (action.params[key] for key in ("Name", "Status", "KeyManagementServiceArn"))
        if not KEY_NAME.fullmatch(name):
            raise AwsError("InvalidKeySigningKeyName", "A key's name may only contain letters, digits and underscores.")
        if status not in ("ACTIVE", "INACTIVE"):
            raise AwsError("InvalidKeySigningKeyStatus", "The status must be ACTIVE or INACTIVE.")
        if name in zone.signing_keys:
            raise AwsError("KeySigningKeyAlreadyExists", f"The key-signing key {name} already exists.")
        if len(zone.signing_keys) >= MAX_KEYS:
            raise AwsError("TooManyKeySigningKeys", f"A hosted zone can have at most {MAX_KEYS} key-signing keys.")
        zone.signing_keys[name] = key = {"Name": name, "Status": status, **_key_material(kms_arn)}
        location = f"https://route53.amazonaws.com/2013-04-01/keysigningkey/{zone.resource_id}/{name}"
        return self._registry.submit(zone) | {"KeySigningKey": key, "Location": location}

    def activate_key(self, action: Action) -> Json:
        zone, key = self._key(action)
        key["Status"] = "ACTIVE"
        return self._registry.submit(zone)

    def deactivate_key(self, action: Action) -> Json:
        zone, key = self._key(action)
        if zone.signing == "SIGNING" and _active_keys(zone) == [key]:
            raise AwsError("KeySigningKeyInUse", "The only active key cannot be deactivated while signing is enabled.")
        key["Status"] = "INACTIVE"
        return self._registry.submit(zone)

    def delete_key(self, action: Action) -> Json:
        zone, key = self._key(action)
        if key["Status"] == "ACTIVE":
            raise AwsError("InvalidKeySigningKeyStatus", "A key-signing key must be deactivated before it is deleted.")
        del zone.signing_keys[key["Name"]]
        return self._registry.submit(zone)

    def _zone(self, action: Action) -> Zone:
        return _public(self._registry.get_for_write(action))

    def _key(self, action: Action) -> tuple[Zone, Json]:
        zone, name = self._zone(action), action.params["Name"]
        if name not in zone.signing_keys:
            raise AwsError("NoSuchKeySigningKey", f"No key-signing key found with name: {name}")
        return zone, zone.signing_keys[name]


def _public(zone: Zone) -> Zone:
    if zone.private_zone:
        raise AwsError("InvalidArgument", "Operation is unsupported for private hosted zones.")
    return zone


def _active_keys(zone: Zone) -> list[Json]:
    return [key for key in zone.signing_keys.values() if key["Status"] == "ACTIVE"]


def _key_material(kms_arn: str) -> Json:
    """Values of the right shape, which sign nothing."""
    seed = hashlib.sha512(kms_arn.encode()).digest()
    public_key, digest, tag = base64.b64encode(seed).decode(), seed[:32].hex().upper(), int.from_bytes(seed[:2])
    return {
        "KmsArn": kms_arn,
        "Flag": 257,
        "SigningAlgorithmMnemonic": "ECDSAP256SHA256",
        "SigningAlgorithmType": 13,
        "DigestAlgorithmMnemonic": "SHA-256",
        "DigestAlgorithmType": 2,
        "KeyTag": tag,
        "DigestValue": digest,
        "PublicKey": public_key,
        "DSRecord": f"{tag} 13 2 {digest}",
        "DNSKEYRecord": f"257 3 13 {public_key}",
        "CreatedDate": datetime.now(UTC),
        "LastModifiedDate": datetime.now(UTC),
    }
