"""The options of route53_records."""

from __future__ import annotations

from dataclasses import replace

from ...._engine.fields import HARMLESS, LIFTS_GUARD, Field, Option
from ...._engine.ownership import FEW_ENOUGH_TO_PRUNE, SHARE_THAT_MAY_BE_PRUNED
from ...._engine.values import State
from ..route53_record.fields import ALLOW_REPLACE, NAMING_FIELDS, RECORD, SETTING_FIELDS, WAIT, ZONE_OPTIONS
from ..route53_record.names import relative_name
from ..route53_record.sets import label, settings_of
from .purging import parse_patterns

NAMING_OPTIONS = (
    replace(
        RECORD,
        doc="""The record set's name: fully qualified (V(www.example.com)), relative to the zone (V(www)), or V(@) for
        the zone apex. A name that ends in a dot or in the zone's name is fully qualified.""",
        parse=relative_name,
    ),
    *NAMING_FIELDS,
)


def _settings_by_label(sets: list[State]) -> dict[str, State]:
    return {label(state): settings_of(state) for state in sets}


RECORDS = Field(
    "records",
    """The record sets. Each is created or updated as needed, and an omitted setting keeps its current value.

    With O(state=absent) these are the sets to delete, and with O(state=released) those to release.""",
    type="list",
    elements="dict",
    options=(
        *NAMING_OPTIONS,
        *SETTING_FIELDS,
        Option(
            "state",
            "Whether this set should exist.",
            choices=("present", "absent"),
            default="present",
            if_empty=LIFTS_GUARD,
        ),
    ),
    required=True,
    normalise=_settings_by_label,
    itemised=True,
    returns="The listed sets, each with its full name in C(record), its C(type) and the other options that it has set.",
    if_empty=HARMLESS,
)
OPTIONS = (
    *ZONE_OPTIONS,
    RECORDS,
    Option(
        "purge_records",
        """Whether to delete the zone's sets that O(records) does not list.

        It never deletes the apex NS and SOA sets, sets that match O(ignore_records), sets that a traffic policy
        manages, or sets with a type or setting that the collection does not support. Nor does it delete stacks'
        rosters or, in a named stack, the sets on another stack's roster. In a protected zone it is refused.""",
        type="bool",
        default=False,
        if_empty=HARMLESS,
    ),
    Option(
        "ignore_records",
        """Record sets that other tools manage. O(purge_records) and O(allow_replace) never delete them, but O(records)
        can still change or delete them.

        Each item is a glob for the full or relative name, optionally followed by a type, such as
        V(_acme-challenge* TXT).""",
        type="list",
        elements="str",
        parse=parse_patterns,
        if_empty=LIFTS_GUARD,
    ),
    Option(
        "force",
        f"""Whether O(purge_records) may delete sets although O(records) lists none to keep, or delete more than
        {FEW_ENOUGH_TO_PRUNE} sets and more than {SHARE_THAT_MAY_BE_PRUNED:.0%} of the zone's. A stack's C(max_deletes)
        also allows the latter.""",
        type="bool",
        default=False,
        if_empty=HARMLESS,
    ),
    ALLOW_REPLACE,
    WAIT,
)
