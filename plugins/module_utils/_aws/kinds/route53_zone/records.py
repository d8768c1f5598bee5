"""Record sets in the API's form, and Route 53's limits on a request that changes them."""

from __future__ import annotations

from typing import Any

RecordSet = dict[str, Any]

REQUIRED_TYPES = ("NS", "SOA")
MAX_VALUES, MAX_CHARACTERS = 1000, 32000
PROTECTIONS = "ListResourceRecordSetProtections"


def count_removable(zone: dict[str, Any]) -> int:
    return int(zone["_record_sets"]) - len(REQUIRED_TYPES)


def values(record_set: RecordSet) -> list[str]:
    return [record["Value"] for record in record_set.get("ResourceRecords", [])]


def as_line(record_set: RecordSet) -> str:
    target = f"alias {record_set['AliasTarget']['DNSName']}" if "AliasTarget" in record_set else None
    line = f"{record_set['Name']} {record_set['Type']} {target or ', '.join(values(record_set))}"
    return line if len(line) <= 200 else f"{line[:197]}..."
