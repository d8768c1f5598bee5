"""Record sets: batches that apply whole or not at all, and listing in pages."""

from ..wire import Action, AwsError, Json, Operations
from .model import RecordKey, Zone, record_key
from .names import canonical, is_within, sort_key
from .registry import Registry

MAX_VALUES, MAX_CHARACTERS = 1000, 32000


class Records:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self.operations: Operations = {
            "ChangeResourceRecordSets": self.change,
            "ListResourceRecordSets": self.list_sets,
        }

    def change(self, action: Action) -> Json:
        zone, batch = self._registry.get_for_write(action), action.params["ChangeBatch"]
        _check_size(batch.get("Changes") or [])
        records = dict(zone.records)
        for change in batch["Changes"]:
            sent = change["ResourceRecordSet"]
            name = canonical(sent["Name"], self._registry.quirks, "InvalidChangeBatch")
            _apply(change["Action"], sent | {"Name": name}, zone, records)
        for kind in ("SOA", "NS"):
            if (sort_key(zone.name), kind, "") not in records:
                raise _invalid(f"A HostedZone must contain an {kind} record for the zone itself.")
        zone.records = records
        return self._registry.submit(zone, batch.get("Comment"))

    def list_sets(self, action: Action) -> Json:
        zone, params, size = self._registry.get(action), action.params, self._registry.page_size(action, 300)
        name, kind = params.get("StartRecordName"), params.get("StartRecordType", "")
        if kind and not name:
            raise AwsError("InvalidInput", "A record type may only be given together with a record name.")
        position = sort_key(canonical(name, self._registry.quirks, "InvalidInput")) if name else ""
        start = (position, kind, params.get("StartRecordIdentifier", ""))
        sets = [zone.records[key] for key in sorted(zone.records) if key >= start]
        following = sets[size] if len(sets) > size else {}
        return {
            "ResourceRecordSets": sets[:size],
            "IsTruncated": bool(following),
            "NextRecordName": following.get("Name"),
            "NextRecordType": following.get("Type"),
            "NextRecordIdentifier": following.get("SetIdentifier"),
            "MaxItems": str(size),
        }


def _invalid(reason: str) -> AwsError:
    return AwsError("InvalidChangeBatch", f"[{reason}]")


def _values(record_set: Json) -> list[str]:
    return sorted(record["Value"] for record in record_set.get("ResourceRecords") or [])


def _check_size(changes: list[Json]) -> None:
    if not changes:
        raise AwsError("InvalidInput", "A change batch must contain at least one change.")
    values = [
        value
        for change in changes
        for value in _values(change["ResourceRecordSet"]) * (2 if change["Action"] == "UPSERT" else 1)
    ]
    if max(len(values), len(changes)) > MAX_VALUES:
        raise _invalid(f"Number of records limit of {MAX_VALUES} exceeded.")
    if sum(map(len, values)) > MAX_CHARACTERS:
        raise _invalid(f"RDATA character limit of {MAX_CHARACTERS} exceeded.")


def _apply(verb: str, record_set: Json, zone: Zone, records: dict[RecordKey, Json]) -> None:
    name, key = record_set["Name"], record_key(record_set)
    label = f"resource record set [name='{name}', type='{record_set['Type']}']"
    if verb not in ("CREATE", "UPSERT", "DELETE"):
        raise AwsError("InvalidInput", f"Invalid XML ; '{verb}' is not one of [CREATE, DELETE, UPSERT].")
    if ("AliasTarget" in record_set) == ("TTL" in record_set and bool(_values(record_set))):
        message = f"Expected exactly one of [AliasTarget, all of [TTL, and ResourceRecords]] in {label}"
        raise AwsError("InvalidInput", f"Invalid request: {message}")
    if not is_within(name, zone.name):
        raise _invalid(f"RRSet with DNS name {name} is not permitted in zone {zone.name}")
    if verb == "CREATE" and key in records:
        raise _invalid(f"Tried to create {label} but it already exists")
    if verb != "DELETE":
        records[key] = record_set
    elif key not in records:
        raise _invalid(f"Tried to delete {label} but it was not found")
    elif _comparable(records.pop(key)) != _comparable(record_set):
        raise _invalid(f"Tried to delete {label} but the values provided do not match the current values")


def _comparable(record_set: Json) -> Json:
    return record_set | {"ResourceRecords": _values(record_set)}
