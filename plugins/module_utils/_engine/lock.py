"""Keeps a user's tasks on one machine from writing to the same resource at once."""

from __future__ import annotations

import fcntl
import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .activity import Activity


@contextmanager
def locked(key: str, activity: Activity) -> Iterator[None]:
    """The kernel drops a flock when its process dies, so a killed run leaves nothing to clean up."""
    with ExitStack() as files:
        try:
            descriptor = _open_lock_file(key, files)
            while not _take(descriptor):
                if not activity.deadline.remaining:
                    raise activity.deadline.expired("another task on this machine to finish with the resource")
                time.sleep(0.02)
        except (OSError, RuntimeError) as error:
            activity.warn(f"running without a lock, so parallel tasks for this resource may collide: {error}")
        yield


def _open_lock_file(key: str, files: ExitStack) -> int:
    # In the home folder rather than /tmp, where another user could get to the name first.
    folder = Path.home() / ".ansible" / "converge-locks"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    opened = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    files.callback(os.close, opened)
    status = os.fstat(opened)
    if status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} must belong to this user and have mode 0700")
    # Lock files cannot be removed safely, so keys share 65,536 of them.
    name = hashlib.sha256(key.encode()).hexdigest()[:4]
    descriptor = os.open(name, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600, dir_fd=opened)
    files.callback(os.close, descriptor)
    return descriptor


def _take(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
