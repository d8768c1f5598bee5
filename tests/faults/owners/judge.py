"""Keeps its own record of who listed what, and holds each run to the rules of ownership.

It learns from the entries and from the clouds, and never from a mark or a result's `owner`.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from tests.faults.owners.resources import RESOURCES, cloud_of
from tests.support.inventory import PARENTS, ROSTER

OUR_ROUTER = "Created for Cloud NAT by converge.cloud"
NEVER_PRUNED = ("gce_address", "scw_lb_certificate")
"""In these histories, every address is external and every certificate is uploaded."""
ASSIGNED = dict.fromkeys(["id", "creationTimestamp", "selfLinkWithId", "fingerprint", "labelFingerprint"])
WITHOUT_ID = ("route53_record", "gce_router_nat")


@dataclass(eq=False)
class Deployment:
    """A stack in its home. Two deployments can have one name."""

    title: str
    name: str
    account: str
    regions: dict
    """By cloud, the region or zone of its connection options."""
    may_list: list
    listing: dict = field(default_factory=dict)
    revisions: list = field(default_factory=list)

    def __repr__(self):
        return self.title


@dataclass
class Run:
    stack: Deployment
    listing: dict
    options: dict
    before: dict
    after: dict
    is_complete: bool
    """It succeeded, and met no fault."""

    def state_of(self, key):
        return self.listing[key].state if key in self.listing else None

    def is_meant_to_go(self, key):
        return "absent" in (self.state_of(key), key not in self.listing and self.state_of(key.parent))

    @property
    def lost(self):
        """Also those that were made again."""
        return [key for key, was in self.before.items() if key not in self.after or self.after[key].id != was.id]

    @property
    def pruned(self):
        return [key for key in self.lost if not self.is_meant_to_go(key) and key.kind != "router"]

    def searches(self, key):
        """Whether the resource is in a place of the stack's options or entries."""
        cloud, further = cloud_of(key), self.options.get("prune_in", {})
        if key.account in ("", self.stack.account) and cloud in self.stack.regions:
            if key.region in ("", self.stack.regions[cloud], *further.get(cloud, ())):
                return True
            if cloud == "gcp" and cloud in further:
                return True
        near = [one for one in self.listing if (cloud_of(one), one.account) == (cloud, key.account)]
        if cloud != "gcp" and not key.parent:  # There, a part or a record set says nothing of what bears a mark.
            near = [one for one in near if not one.parent]
        # An entry without a region of its own has the stack's.
        return any(key.region in ("", one.region or self.stack.regions[cloud]) for one in near)


class Judge:
    def __init__(self):
        self.claims = defaultdict(set)
        """For each resource, the deployments that may own it. After a failed run, there is no telling."""
        self.owners = {}
        """For some, the deployment that certainly does."""
        self.protected = set()

    def claimed_by(self, stack):
        return [key for key in RESOURCES if stack in self.claims[key]]

    def check(self, run):
        self._check_writes(run)
        for key in run.lost:
            self._check_loss(run, key)
        self._check_brakes(run)
        if run.is_complete:
            self._check_completion(run)
        self._learn(run)

    def _is_anothers(self, run, key):
        owner = self.owners.get(key)
        return bool(owner) and owner.name != run.stack.name and not run.options.get("takeover")

    def _check_writes(self, run):
        for key, now in run.after.items():
            was = run.before.get(key)
            if was is None:
                comes_along = key.kind in ("router", "flexible IP")
                assert comes_along or run.state_of(key) == "present", f"{key} was made, but is not listed"
            elif was.id == now.id and was.settings != now.settings:
                assert key in run.listing, f"{key} was changed, but is not listed: {was.settings} to {now.settings}"
                assert not self._is_anothers(run, key), f"{key} was changed, but is another stack's"
            if was and key not in run.lost:
                assert now.messages == was.messages, f"{key} lost messages"

    def _check_loss(self, run, key):
        was = run.before[key]
        assert key not in self.protected or (key.parent and run.is_meant_to_go(key)), f"{key} was protected"
        if key.kind == "router":
            assert OUR_ROUTER in was.settings["description"], f"{key} was made by hand"
        elif run.is_meant_to_go(key):
            assert key not in run.listing or not self._is_anothers(run, key), f"{key} was another stack's"
        else:
            self._check_pruning(run, key, was)

    def _check_pruning(self, run, key, was):
        assert run.options["prune"] == "delete", f"{key} went without prune: delete"
        assert key not in run.listing, f"{key} went although it is listed"
        assert self._may_own(run, key), f"{key} went, but {run.stack} did not list it, or had let go of it"
        assert run.searches(key), f"{key} went, but is outside the stack's places"
        assert key.parent not in self.protected, f"{key} went, but its parent is protected"
        assert not was.messages, f"{key} went with its messages"
        assert key.kind not in NEVER_PRUNED, f"{key} went, and cannot be made again"
        users = [one for one in run.after if one in RESOURCES and key in RESOURCES[one].needs]
        assert key in run.after or not users, f"{key} went, but {users} used it"
        if slot := RESOURCES[key].slot:
            rivals = [one for one in RESOURCES if RESOURCES[one].slot == slot]
            if any(run.state_of(one) == "present" for one in rivals):
                assert run.after.keys() & rivals, f"{key} made way for nothing, and was not put back"
        if key in run.after:
            kept = [{**one.settings, **ASSIGNED} for one in (was, run.after[key])]
            assert kept[0] == kept[1], f"{key} was put back with other settings"

    def _may_own(self, run, key):
        """With a takeover or a teardown, a deployment says that all that has its name is its own."""
        if run.options.get("takeover") or run.options.get("state") == "absent":
            return any(one.name == run.stack.name for one in self.claims[key])
        return run.stack in self.claims[key]

    def _check_brakes(self, run):
        pruned, options = run.pruned, run.options
        if "max_deletes" in options:
            assert len(pruned) <= options["max_deletes"], f"{pruned} are more than max_deletes"
        elif len(pruned) > 3:
            owned = [key for key in run.before if self._may_own(run, key)]
            assert len(pruned) <= 0.3 * len(owned), f"{pruned} are too many of {len(owned)}"
        if pruned and not options.get("takeover") and options.get("state") != "absent":
            assert any(self._may_own(run, key) for key in run.listing), "it pruned, but lists nothing of its own"

    def _check_completion(self, run):
        for key, item in run.listing.items():
            if item.state != "released":
                assert (key in run.after) == (item.state == "present"), f"{key} is not {item.state}"
        if run.options["prune"] == "delete":
            left = [key for key in run.after if self.owners.get(key) is run.stack and key not in run.listing]
            assert not list(filter(run.searches, left)), f"some of {left} were not pruned"

    def _learn(self, run):
        for key in run.before.keys() - run.after.keys():
            self._forget(key)
        for key in [one for one in self.claimed_by(run.stack) if one not in run.after]:
            if _roster(run.stack, key, run.before) != _roster(run.stack, key, run.after):
                self.claims[key].discard(run.stack)
        for key, item in run.listing.items():
            if key in run.after and item.state != "absent":
                self._learn_owner(run, key, item.state)
                self._learn_protection(run, key, item)

    def _learn_owner(self, run, key, state):
        stack, claims = run.stack, self.claims[key]
        if key in run.before and self._is_anothers(run, key):
            return
        was_own = self.owners.get(key) is stack
        if state == "released":
            if was_own:
                del self.owners[key]
            if run.is_complete:
                claims.discard(stack)
            return
        if run.is_complete and (run.options.get("takeover") or key not in run.before):
            claims.clear()
        claims.add(stack)
        is_entered = key.kind != "route53_record" or run.options["prune"] == "delete"
        if was_own or (run.is_complete and is_entered and claims == {stack}):
            self.owners[key] = stack
        else:
            self.owners.pop(key, None)

    def _learn_protection(self, run, key, item):
        """A part cannot store its protection, so that lasts only until the part is listed without it."""
        if item.protect and run.is_complete and item.state == "present":
            if not key.parent or self.owners.get(key) is run.stack:
                self.protected.add(key)
        elif item.protect is False or key.parent:
            self.protected.discard(key)

    def deleted_by_hand(self, key):
        """A roster cannot tell a NAT or record set from a later one of its name, until the stack next writes it."""
        claims = set(self.claims[key])
        self._forget(key)
        if key.kind in WITHOUT_ID:
            self.claims[key] = claims

    def rosters_were_damaged(self, parent):
        for key in [one for one in RESOURCES if one.parent == parent]:
            self._forget(key)

    def _forget(self, key):
        self.claims.pop(key, None)
        self.owners.pop(key, None)
        self.protected.discard(key)
        if key.kind in PARENTS.values():
            self.rosters_were_damaged(key)


def _roster(stack, key, cloud):
    texts = cloud[key.parent].rosters if key.parent in cloud else ()
    return [text for text in texts if ROSTER.match(text)["stack"] == stack.name]
