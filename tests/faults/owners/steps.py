"""What teams and a person do. Each step first brings about what it needs, so that few come to nothing."""

from functools import partial

from tests.faults.owners.history import FAULTS, connections
from tests.faults.owners.judge import NEVER_PRUNED, Deployment
from tests.faults.owners.resources import IOWA, IRELAND, RESOURCES, Item, cloud_of, connection_to, keys_in
from tests.support.imports import entries_in

CALLS_OF_A_RENAME = {
    "gce_forwarding_rule": ("forwardingRules.delete", "forwardingRules.insert"),
    "scw_lb_frontend": ("DeleteFrontend", "CreateFrontend"),
}
DAMAGE = (
    lambda roster: roster[0][:-8],
    lambda roster: roster[0] + "AAAAAAAA",
    lambda roster: roster[0].replace(roster["check"], "AAAAAAAA"),
)
MANY = 50


def add(history):
    stack = history.random.choice(history.stacks)
    commit(history, stack, stack.listing | _items(history, _free(history, stack, 4)))


def remove(history, kind=None):
    for stack, key in _owned(history, lambda key: kind in (None, key.kind)):
        commit(history, stack, _without(stack.listing, key, *_users(key)))


def remove_what_is_used(history):
    for stack, key in _owned(history, lambda key: RESOURCES[key].needs):
        commit(history, stack, _without(stack.listing, history.random.choice(RESOURCES[key].needs)))


def remove_a_dead_letter_queue(history):
    for stack, key in _owned(history, lambda key: key.name == "orders"):
        commit(history, stack, _without(stack.listing, *RESOURCES[key].needs))


def remove_a_parent(history, kind):
    """First, the person clears away the parts that would keep it."""
    for stack, parent in _owned(history, lambda key: key.kind == kind):
        parts = [key for key in _users(parent) if key in history.cloud]
        keeping = [key for key in parts if history.judge.owners.get(key) is not stack or "certificate" in key.kind]
        for part in reversed(parts):  # Frontends come last, and use the others.
            if {part, *RESOURCES[part].needs} & {*keeping}:
                history.by_hand("delete", part)
        commit(history, stack, _without(stack.listing, parent, *_users(parent)), max_deletes=MANY)


def remove_a_parent_with_anothers_part(history):
    for stack, parent in _owned(history, lambda key: key.kind in ("route53_zone", "scw_lb")):
        for part in _some(history, [key for key in _users(parent) if _can_be_made(history, key)], 1):
            history.by_hand("make", part)
        commit(history, stack, _without(stack.listing, parent, *_users(parent)), max_deletes=MANY)


def rename(history):
    for stack, old in _owned(history, history.rivals_of):
        commit(history, stack, _renamed(history, stack, old), fault=_fault(history, 0.7))


def fail_in_a_rename(history):
    for stack, old in _owned(history, lambda key: key.kind in CALLS_OF_A_RENAME):
        deletion, creation = CALLS_OF_A_RENAME[old.kind]
        faults = [{"fault": "interrupt", "operation": deletion}, {"fault": "denied", "operation": creation}]
        history.apply(stack, _renamed(history, stack, old), history.random.choice(faults))


def move(history):
    """The receiver first tries without takeover. The giver runs before or after it, or only in a later step."""
    for giver, key in _owned(history, lambda key: key.kind != "scw_lb_certificate"):
        for receiver in _some(history, [one for one in history.stacks if one != giver and key in one.may_list], 1):
            item = giver.listing[key]._replace(version=1 - giver.listing[key].version)
            history.apply(receiver, receiver.listing | {key: item})
            commit(history, receiver, receiver.listing | {key: item}, takeover=True)
            commit(history, giver, _without(giver.listing, key))


def release(history, *, part):
    for stack, key in _owned(history, lambda key: bool(key.parent) == part):
        commit(history, stack, stack.listing | {key: Item("released")})
        _note_if_left(history, stack, key, f"left alone: a released {'part' if part else 'resource'}")


def leave_a_region(history):
    def is_away(stack, key):
        return key.region not in ("", *stack.regions.values()) and key.kind not in NEVER_PRUNED

    leaving = history.random.choice([one for one in history.stacks if any(is_away(one, key) for key in one.may_list)])
    for stack, key in _owned(history, partial(is_away, leaving), [leaving]):
        listing = {one: item for one, item in stack.listing.items() if one.region != key.region}
        history.reached["left alone: another region"] += not history.apply(stack, listing).get("failed")
        history.apply(stack, listing, prune_in=_all_places(stack))


def delete(history):
    for stack, key in _owned(history):
        doomed = [one for one in (key, *_users(key)) if one in stack.listing]
        commit(history, stack, stack.listing | {one: stack.listing[one]._replace(state="absent") for one in doomed})


def import_and_adopt(history):
    stack = history.random.choice(history.stacks)
    at_home = [key for key in stack.may_list if key.account in ("", stack.account) and key.kind != "route53_record"]
    work_by_hand(history, at_home)
    for key in _some(history, [one for one in at_home if one in history.cloud and not history.judge.claims[one]], 1):
        cloud = cloud_of(key)
        kinds = sorted({one.kind for one in at_home if cloud_of(one) == cloud})
        kinds += ["route53_records"] * (cloud == "aws")
        place = {cloud: connections(stack)[cloud] | connection_to(key, stack.account)}
        found = history.task("export", format="stack", discover={"kinds": kinds, "name_pattern": key.name}, **place)
        entries = entries_in(found)
        keys = list(keys_in(entries, stack.account))
        assert key in keys and set(keys) <= history.cloud.keys(), entries
        result = history.apply(stack, stack.listing | dict.fromkeys(keys, Item()), discovered=(keys, entries))
        history.reached["imported"] += not result.get("failed")


def protect(history):
    """The protected resource leaves the list, is to be deleted, and is at last unprotected."""
    for stack, key in _owned(history, lambda key: not key.parent):
        history.apply(stack, stack.listing | {key: stack.listing[key]._replace(protect=True)}, _fault(history, 0.1))
        listings = [_without(stack.listing, key), stack.listing | {key: Item("absent")}]
        history.apply(stack, history.random.choice(listings))
        if history.random.random() < 0.7:
            commit(history, stack, stack.listing | {key: Item(protect=False)})


def protect_a_parent(history):
    for stack, key in _owned(history, lambda key: key.kind in ("route53_record", "scw_lb_frontend")):
        if key.parent in stack.may_list:
            history.apply(stack, stack.listing | {key.parent: Item(protect=True)}, takeover=True)
            history.apply(stack, _without(stack.listing, key))
            history.apply(stack, stack.listing | {key.parent: Item(protect=False)})


def protect_a_part(history):
    for stack, key in _owned(history, lambda key: key.parent):
        if not history.apply(stack, stack.listing | {key: Item(protect=True)}).get("failed"):
            commit(history, stack, _without(stack.listing, key))


def fill_a_queue(history):
    for stack, key in _owned(history, lambda key: key.kind == "sqs_queue"):
        history.by_hand("send_message", key)
        commit(history, stack, _without(stack.listing, key, *_users(key)))


def pass_a_half_empty_list(history):
    stack = history.random.choice(history.stacks[:2])
    history.apply(stack, stack.listing | _items(history, _free(history, stack, 9)))
    kept = _some(history, list(stack.listing), 2)
    if history.random.random() < 0.8:  # Otherwise another refusal nearly always comes before the brake.
        kept += [key for key in stack.listing if not _could_be_pruned(history, stack, key)]
    listing = {key: stack.listing[key] for one in kept for key in (one, *RESOURCES[one].needs) if key in stack.listing}
    for limit in ({}, {"max_deletes": 1}, {"max_deletes": MANY}):
        if not history.apply(stack, listing, _fault(history, 0.3), **limit).get("failed"):
            break


def reuse_the_name(history):
    """Someone deploys other resources under a stack's name, in another region. What comes of it is cleared away."""
    for stack, _key in _owned(history):
        regions = stack.regions | {
            cloud: one for cloud, one in (("aws", IRELAND), ("gcp", IOWA)) if cloud in stack.regions
        }
        copy = Deployment(f"a copy of {stack}", stack.name, stack.account, regions, stack.may_list)
        fresh = [key for key in stack.may_list if key not in history.cloud and not RESOURCES[key].needs]
        keys = _some(history, [key for key in fresh if not (key.parent or history.is_blocked(key))], 2)
        history.apply(copy, _items(history, keys), prune=history.random.choice(["delete", "delete", "report"]))
        for key in filter(history.cloud.__contains__, keys):
            history.by_hand("delete", key)


def apply_an_old_revision(history):
    for stack in _some(history, [one for one in history.stacks if one.revisions], 1):
        commit(history, stack, history.random.choice(stack.revisions))


def damage_a_roster(history):
    for stack, key in _owned(history, lambda key: key.parent and not _users(key)):
        history.by_hand("edit_rosters", key.parent, history.random.choice(DAMAGE))
        siblings = [one for one in stack.may_list if one.parent == key.parent]
        commit(history, stack, _without(stack.listing, key) | _items(history, _free(history, stack, 1, siblings)))


def work_by_hand(history, among=None):
    for _thing in range(2):
        for key in _some(history, [one for one in among or history.resources if _can_be_made(history, one)], 1):
            history.by_hand("make", key)


def make_again_by_hand(history, *, part):
    """What the person makes has the name of something that a stack listed, and is not that stack's."""
    for stack, key in _owned(history, lambda key: bool(key.parent) == part and not _users(key)):
        history.by_hand("delete", key)
        if part and history.random.random() < 0.7:  # The stack writes the roster in between.
            siblings = [one for one in stack.may_list if one.parent == key.parent]
            siblings = [one for one in siblings if one not in (key, *history.rivals_of(key))]
            listing = _without(stack.listing, key)
            for sibling in _some(history, [one for one in siblings if not history.is_blocked(one)], 1):
                history.apply(stack, listing | {sibling: Item("released" if sibling in listing else "present")})
        if _can_be_made(history, key):
            history.by_hand("make", key)
            _note_if_left(history, stack, key, f"left alone: the namesake of a {'part' if part else 'resource'}")


def pass_an_empty_list(history):
    history.apply(history.random.choice(history.stacks), {})


def tear_down(history):
    stack = history.random.choice(history.stacks)
    listing = history.random.choice([{}, dict.fromkeys(stack.listing, Item("absent"))])
    commit(history, stack, listing, state="absent", max_deletes=MANY)


def commit(history, stack, listing, fault=None, **options):
    """Applies a list with random options and, now and then, a fault. After a refusal, the team may take a way out."""
    random = history.random
    if random.random() < 0.1:
        options["prune"] = "report"
    if random.random() < 0.3:
        options["prune_in"] = _all_places(stack)
    result = history.apply(stack, listing, fault or _fault(history, 0.3), **options)
    if result.get("failed") and not result.writes and random.random() < 0.5:
        strays = [key for key in history.judge.claimed_by(stack) if key in history.cloud and key not in listing]
        if strays:
            history.apply(
                stack, listing | dict.fromkeys(strays, Item(random.choice(["absent", "released"]))), **options
            )


def _note_if_left(history, stack, key, what):
    """Takes the resource off the list. It counts if the judge would have objected to its deletion."""
    is_foreign = stack not in history.judge.claims[key]
    result = history.apply(stack, _without(stack.listing, key), prune_in=_all_places(stack))
    history.reached[what] += is_foreign and not result.get("failed")


def _owned(history, suits=bool, stacks=None):
    """A stack and a suitable resource of its own, which it lists first if need be. Nothing if that does not succeed."""
    stacks = stacks or history.stacks

    def is_ready(stack, key):
        """The stack keeps something else, so that the step does not end in an empty list."""
        own = {one for one in stack.listing if history.judge.owners.get(one) is stack}
        related = {key, *RESOURCES[key].needs}
        return suits(key) and related & stack.listing.keys() <= own and own - related - {*_users(key)}

    def candidates():
        return [(stack, key) for stack in stacks for key in stack.listing if is_ready(stack, key)]

    if not candidates():
        wanted = [(stack, key) for stack in stacks for key in stack.may_list if suits(key)]
        for stack, key in _some(history, [pair for pair in wanted if not history.is_blocked(pair[1])], 1):
            needs = [one for one in RESOURCES[key].needs if one in stack.may_list]
            others = [one for one in _free(history, stack, 3) if not RESOURCES[one].slot]
            history.apply(stack, stack.listing | _items(history, [key, *needs, *others]), takeover=True)
    return _some(history, candidates(), 1)


def _free(history, stack, count, among=None):
    """Resources that no stack has, with no two for one slot."""
    free = [key for key in among or stack.may_list if key not in history.judge.owners and not history.is_blocked(key)]
    free = [key for key in free if not stack.listing.keys() & history.rivals_of(key)]
    return list({RESOURCES[key].slot or key: key for key in _some(history, free, count)}.values())


def _could_be_pruned(history, stack, key):
    stays = key.kind in NEVER_PRUNED or {key, key.parent} & history.judge.protected
    is_needed = any(one in history.cloud and one not in stack.listing for one in _users(key))
    return not (stays or is_needed or (key in history.cloud and history.cloud[key].messages))


def _can_be_made(history, key):
    is_ready = all(one in history.cloud for one in RESOURCES[key].needs)
    return is_ready and key not in history.cloud and not history.is_blocked(key)


def _renamed(history, stack, old):
    return _without(stack.listing, old) | {history.random.choice(history.rivals_of(old)): stack.listing[old]}


def _all_places(stack):
    places = {
        cloud: sorted({key.region for key in stack.may_list if cloud_of(key) == cloud} - {""})
        for cloud in stack.regions
    }
    return places | ({"gcp": ["demo-project"]} if "gcp" in places else {})


def _fault(history, chance):
    return {"fault": history.random.choice(FAULTS)} if history.random.random() < chance else None


def _items(history, keys):
    return {key: Item(version=history.random.randrange(2), in_bulk=history.random.random() < 0.5) for key in keys}


def _some(history, choices, count):
    return history.random.sample(choices, min(count, len(choices)))


def _users(key):
    return [one for one, resource in RESOURCES.items() if key in resource.needs]


def _without(listing, *keys):
    return {key: item for key, item in listing.items() if key not in keys}
