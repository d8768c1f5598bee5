"""Writes what a callback is told to the file that RECORDED_EVENTS names, a line of JSON for each event."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "recorder"

    def _record(self, event, result):
        is_public = hasattr(result, "result")  # From ansible-core 2.19.
        task, told = (result.task, result.result) if is_public else (result._task, result._result)
        line = json.dumps({"task": task.name, "event": event, "result": told}, default=_plain)
        with Path(os.environ["RECORDED_EVENTS"]).open("a") as file:
            print(line, file=file)

    def v2_runner_on_ok(self, result):
        self._record("ok", result)

    def v2_runner_on_failed(self, result, ignore_errors=False):
        self._record("failed", result)

    def v2_runner_on_skipped(self, result):
        self._record("skipped", result)

    def v2_runner_on_unreachable(self, result):
        self._record("unreachable", result)

    def v2_runner_retry(self, result):
        self._record("retry", result)

    def v2_on_file_diff(self, result):
        self._record("diff", result)


def _plain(value):
    return dict(value) if isinstance(value, Mapping) else str(value)
