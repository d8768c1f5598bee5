"""A clock that skips waits, so that a minute of back-off takes no time."""

import time


class SkippingClock:
    """Real time, plus all the time that was slept."""

    def __init__(self):
        self.skipped = 0.0

    def __call__(self):
        return time.monotonic() + self.skipped

    def sleep(self, seconds):
        self.skipped += seconds
