"""Random tasks and out-of-band changes. Whatever came before, the dry run is the run, and a second one does nothing."""

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from tests.contract.subject import SUBJECTS
from tests.support.tasks import assert_foretold


@pytest.mark.parametrize("subject", SUBJECTS, ids=lambda subject: subject.module)
def test_the_dry_run_is_the_run(subject, task, sandbox):
    def converge(options):
        before = subject.read(sandbox)
        dry = task.attempt(subject.module, check=True, **options)
        real = task.attempt(subject.module, **options)
        assert_foretold(dry, real)
        assert bool(real.writes) == real["changed"] == (subject.read(sandbox) != before)
        again = task.attempt(subject.module, **options)
        assert (again["changed"], again.writes, again.get("failed")) == (False, [], real.get("failed"))

    class History(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            sandbox.reset()

        @rule(options=st.sampled_from([subject.created, subject.updated, subject.absent]))
        def known_task(self, options):
            converge(options)

        @rule(options=subject.tasks)
        def random_task(self, options):
            converge(subject.identity | options)

        @rule(options=subject.tasks)
        def random_task_on_an_existing_resource(self, options):
            if not subject.read(sandbox):
                converge(subject.created)
            converge(subject.identity | options)

        @rule()
        def change_out_of_band(self):
            subject.tamper(sandbox)

        @invariant()
        def never_a_duplicate(self):
            assert len(subject.read(sandbox)) <= 1

    run_state_machine_as_test(History, settings=settings(max_examples=20, stateful_step_count=10))
