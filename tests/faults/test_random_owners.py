"""Several stacks and a person share two accounts and two regions, through random commits, faults and interruptions.

owners/steps.py has what they do, and owners/judge.py what must hold. `--hypothesis-seed=N` gives other histories.
"""

from functools import partial

import pytest

from tests.faults.owners import steps
from tests.faults.owners.history import History
from tests.faults.owners.resources import AWS, GOOGLE, RESOURCES, SCALEWAY

STEPS = (
    *[steps.add, steps.rename, steps.apply_an_old_revision] * 2,
    steps.remove_what_is_used,
    steps.remove_a_dead_letter_queue,
    steps.remove_a_parent_with_anothers_part,
    steps.fail_in_a_rename,
    steps.move,
    steps.release,
    steps.delete,
    steps.import_and_adopt,
    steps.protect,
    steps.protect_a_parent,
    steps.protect_a_part,
    steps.fill_a_queue,
    steps.pass_a_half_empty_list,
    steps.reuse_the_name,
    steps.damage_a_roster,
    steps.work_by_hand,
    steps.make_again_by_hand,
    steps.tear_down,
)
CLOUDS = {"aws": AWS, "google": GOOGLE, "scaleway": SCALEWAY, "all": RESOURCES}


@pytest.mark.parametrize("clouds", CLOUDS)
def test_a_stack_deletes_only_what_it_listed_and_could_make_again(task, sandbox, clouds, pytestconfig):
    seed = int(pytestconfig.getoption("hypothesis_seed") or 1)
    history = History(task, CLOUDS[clouds], seed)
    deck = [*STEPS, *(partial(steps.remove, kind=kind) for kind in sorted({key.kind for key in CLOUDS[clouds]}))]
    history.random.shuffle(deck)
    for step in [steps.add, steps.add, *deck]:
        print(getattr(step, "__name__", "remove"))
        step(history)
    print(sorted(history.reached.items()))
