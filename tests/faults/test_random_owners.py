"""Several stacks and a person share two accounts and two regions, through random commits, faults and interruptions.

owners/steps.py has what they do, and owners/judge.py what must hold. `--hypothesis-seed=N` gives other histories.
"""

from collections import Counter
from functools import partial
from random import Random

import pytest

from tests.faults.owners import steps
from tests.faults.owners.history import History
from tests.faults.owners.resources import AWS, GOOGLE, RESOURCES, SCALEWAY


def removals(*kinds):
    return {f"pruned {kind}": partial(steps.remove, kind=kind) for kind in kinds}


# What a history must come to, lest it pass for want of anything to judge, each with the step that leads there.
ANYWHERE = {
    "refused: another stack's": steps.move,
    "refused: another deployment": steps.reuse_the_name,
    "refused: empty list": steps.pass_an_empty_list,
    "refused: the brake": steps.pass_a_half_empty_list,
    "refused: max_deletes": steps.pass_a_half_empty_list,
    "refused: protected": steps.protect,
    "refused: protection not stored": steps.protect_a_part,
    "left alone: a released resource": partial(steps.release, part=False),
    "left alone: a released part": partial(steps.release, part=True),
    "left alone: the namesake of a part": partial(steps.make_again_by_hand, part=True),
    "left alone: another region": steps.leave_a_region,
    "damaged roster": steps.damage_a_roster,
    "imported": steps.import_and_adopt,
    "interrupted": steps.rename,
    "failed after a write": steps.rename,
}
ON_AWS = removals("sqs_queue", "route53_record") | {
    "pruned route53_zone": partial(steps.remove_a_parent, kind="route53_zone"),
    "left alone: the namesake of a resource": partial(steps.make_again_by_hand, part=False),
    "refused: messages": steps.fill_a_queue,
    "refused: dead letters": steps.remove_a_dead_letter_queue,
    "refused: others' records": steps.remove_a_parent_with_anothers_part,
    "refused: protected parent": steps.protect_a_parent,
}
ON_GOOGLE = removals("gce_firewall", "gce_forwarding_rule", "gce_router_nat") | {
    "left alone: the namesake of a resource": partial(steps.make_again_by_hand, part=False),
    "refused: external IP": partial(steps.remove, kind="gce_address"),
    "put back": steps.fail_in_a_rename,
}
ON_SCALEWAY = removals("scw_lb_backend", "scw_lb_frontend") | {
    "pruned scw_lb": partial(steps.remove_a_parent, kind="scw_lb"),
    "refused: uploaded key": partial(steps.remove, kind="scw_lb_certificate"),
    "refused: others' parts": steps.remove_a_parent_with_anothers_part,
    "refused: protected parent": steps.protect_a_parent,
    "put back": steps.fail_in_a_rename,
}
FURTHER_STEPS = (
    *[steps.add, steps.apply_an_old_revision] * 2,
    steps.remove_what_is_used,
    steps.delete,
    steps.work_by_hand,
    steps.tear_down,
)
HISTORIES = {
    "aws": (AWS, ANYWHERE | ON_AWS),
    "google": (GOOGLE, ANYWHERE | ON_GOOGLE),
    "scaleway": (SCALEWAY, ANYWHERE | ON_SCALEWAY),
    "all": (RESOURCES, ANYWHERE | ON_AWS | ON_GOOGLE | ON_SCALEWAY),
}
MOST_HISTORIES = 15


@pytest.mark.parametrize("clouds", HISTORIES)
def test_a_stack_deletes_only_what_it_listed_and_could_make_again(task, sandbox, clouds, pytestconfig):
    """One long history takes every step. Short ones follow, for the goals that it missed."""
    resources, goals = HISTORIES[clouds]
    random, reached = Random(f"{clouds} {pytestconfig.getoption('hypothesis_seed') or 1}"), Counter()
    deck = [*FURTHER_STEPS, *goals.values()]
    for _history in range(MOST_HISTORIES):
        print("A new history")
        sandbox.reset()
        task.disconnect()
        history = History(task, resources, random)
        for step in [steps.add, *random.sample(deck, len(deck))]:
            print(getattr(step, "func", step).__name__)
            step(history)
        reached += history.reached
        if not (deck := [step for goal, step in goals.items() if not reached[goal]]):
            break
    print(sorted(reached.items()))
    assert [goal for goal in goals if not reached[goal]] == []
