import pytest

from tests.contract.subject import SUBJECTS


@pytest.fixture(params=SUBJECTS, ids=lambda subject: subject.module)
def subject(request):
    return request.param


@pytest.fixture
def existing(subject, task):
    """The subject, created."""
    task(subject.module, **subject.created)
    return subject
