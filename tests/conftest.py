import os
from unittest import mock

import pytest

from converge_sandbox.sandbox import Sandbox
from tests.support.clock import SkippingClock


@pytest.fixture(scope="session")
def clock():
    return SkippingClock()


@pytest.fixture(scope="session")
def running_sandbox(clock):
    with Sandbox(clock=clock) as sandbox, mock.patch.dict(os.environ, sandbox.environment(os.environ), clear=True):
        yield sandbox


@pytest.fixture
def sandbox(running_sandbox):
    """The three clouds as they are at the start, with the process's environment pointing at them."""
    running_sandbox.reset()
    return running_sandbox
