"""Compares looks at the clouds. Each verdict is a list of findings in words, and is empty if all is well."""

from tests.support.judge.resource import Resource

NOTHING = Resource(None)


def touched(before, after):
    """The names of the resources that came, went or changed."""
    names = before.keys() | after.keys()
    return {name for name in names if before.get(name, NOTHING).stored != after.get(name, NOTHING).stored}


def widened(now, *bounds):
    """What gets through now, and in none of the bounds."""
    findings = []
    for name, one, others in _differing(now, bounds):
        opened = one.opens.difference(*(other.opens for other in others))
        unblocked = frozenset.intersection(*(other.blocks for other in others)) - one.blocks
        findings += [f"{name} admits {_some(probes)}" for probes in (opened, unblocked) if probes]
    return findings


def lifted(now, *bounds):
    """The resources that are protected in all the bounds, and not now."""
    return [
        f"{name} is not protected"
        for name, one, others in _differing(now, bounds)
        if all(other.is_protected for other in others) and not one.is_protected
    ]


def lost(now, *bounds, but=()):
    """What all the bounds have or hold, and is gone now. `but` names categories that do not count."""
    findings = []
    for name, one, others in _differing(now, bounds):
        if NOTHING in others:
            continue
        if one is NOTHING:
            findings.append(f"{name} is gone")
            continue
        for category in one.holds.keys() - set(but):
            if gone := frozenset.intersection(*(other.holds[category] for other in others)) - one.holds[category]:
                findings.append(f"{name} has lost the {category} {_some(gone)}")
    return findings


def not_put_back(now, start, end):
    """What was removed to make way for something that has not come, or for a deletion that has not happened."""
    findings = []
    for name, one, (first, last) in _differing(now, (start, end)):
        if NOTHING in (one, first):
            continue
        for category in one.holds.keys() - {"tags"}:  # One tag does not stand in for another.
            gone = first.holds[category] - one.holds[category]
            if gone and (last is NOTHING or not last.holds[category] <= one.holds[category]):
                findings.append(f"{name} has given up the {category} {_some(gone)} for nothing")
    return findings


def _differing(now, bounds):
    """Each resource that is as in none of the bounds, with what it is in each of them."""
    for name in sorted(set(now).union(*bounds)):
        one, others = now.get(name, NOTHING), [bound.get(name, NOTHING) for bound in bounds]
        if all((one.stored, one.context) != (other.stored, other.context) for other in others):
            yield name, one, others


def _some(items):
    return min(map(str, items)) + (f" and {len(items) - 1} more" if len(items) > 1 else "")
