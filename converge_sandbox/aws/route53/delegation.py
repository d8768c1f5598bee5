"""Reusable delegation sets."""

from collections import defaultdict

from ..wire import Action, AwsError, Json, Operations
from .model import Delegation, new_id
from .names import is_within
from .registry import Registry, check_length


class DelegationSets:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._sets: defaultdict[str, dict[str, Delegation]] = defaultdict(dict)  # By account and id.
        self.operations: Operations = {
            "CreateReusableDelegationSet": self.create,
            "GetReusableDelegationSet": self.get,
            "ListReusableDelegationSets": self.list_all,
            "DeleteReusableDelegationSet": self.delete,
        }

    def get_free(self, action: Action, set_id: str, name: str) -> Delegation:
        """One set of name servers cannot serve two zones of one name, or a parent and its child."""
        delegation = self._find(action, set_id)
        for zone in self._registry.owned(action):
            if zone.delegation is delegation and (is_within(name, zone.name) or is_within(zone.name, name)):
                message = f"Cannot create {name} with delegation set {delegation.id}, which already serves {zone.name}"
                raise AwsError("ConflictingDomainExists", message)
        return delegation

    def create(self, action: Action) -> Json:
        sets, reference = self._sets[action.account], action.params["CallerReference"]
        check_length("callerReference", reference, 1, 128)
        if any(each.caller_reference == reference for each in sets.values()):
            raise AwsError("DelegationSetAlreadyCreated", f"The caller reference {reference} has already been used.")
        delegation = self._registry.get(action).delegation if "HostedZoneId" in action.params else Delegation()
        if delegation.id:
            raise AwsError("DelegationSetAlreadyReusable", "The zone's delegation set is already reusable.")
        delegation.id, delegation.caller_reference = new_id("N"), reference
        sets[delegation.id] = delegation
        location = f"https://route53.amazonaws.com/2013-04-01/delegationset/{delegation.id}"
        return {"DelegationSet": delegation.describe(), "Location": location}

    def get(self, action: Action) -> Json:
        return {"DelegationSet": self._find(action, action.params["Id"]).describe()}

    def list_all(self, action: Action) -> Json:
        sets = [delegation.describe() for delegation in self._sets[action.account].values()]
        return {"DelegationSets": sets, "IsTruncated": False, "MaxItems": "100"}

    def delete(self, action: Action) -> Json:
        delegation = self._find(action, action.params["Id"])
        if any(zone.delegation is delegation for zone in self._registry.owned(action)):
            raise AwsError("DelegationSetInUse", "The delegation set is in use by a hosted zone.")
        del self._sets[action.account][str(delegation.id)]
        return {}

    def _find(self, action: Action, set_id: str) -> Delegation:
        if delegation := self._sets[action.account].get(set_id.rpartition("/")[2]):
            return delegation
        raise AwsError("NoSuchDelegationSet", f"No reusable delegation set found with ID: {set_id}")
