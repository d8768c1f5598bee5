"""Whatever random tasks have made of a resource, its discovered entry plans with no change and builds it again."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.contract.subject import SUBJECTS
from tests.support.imports import assert_plans_clean, discovered


def with_certificates_sorted(entries):
    """Scaleway does not keep their order over an update, and a frontend that denies traffic is made with one."""
    for entry in entries.values():
        entry.get("scw_lb_frontend", {}).get("certificate_ids", []).sort()
    return entries


@pytest.mark.parametrize("subject", SUBJECTS, ids=lambda subject: subject.module)
def test_any_resource_can_be_brought_in(subject, task, sandbox):
    @settings(max_examples=10)
    @given(st.lists(subject.tasks, min_size=1, max_size=3))
    def check(history):
        sandbox.reset()
        for options in history:
            task.attempt(subject.module, **subject.identity | options)
        if not subject.read(sandbox):
            task(subject.module, **subject.created)
            task.attempt(subject.module, **subject.identity | history[-1] | {"state": "present"})
        entries = discovered(task, kinds=[subject.module])
        if entries:
            assert_plans_clean(task, entries)
        if entries and "custom_certificate" not in str(history):  # Its key cannot be read.
            sandbox.reset()
            task("stack", resources=entries)
            again = discovered(task, kinds=[subject.module])
            assert with_certificates_sorted(again) == with_certificates_sorted(entries)

    check()
