"""Writes a file for the user: an export, or the plan report."""

from __future__ import annotations

import errno
import os
import stat
import uuid
from contextlib import suppress
from pathlib import Path

OUTPUT_DESCRIPTORS = (1, 2)


class NotAFile(OSError):
    """Replacing it would destroy a directory, a pipe, a device or the run's own output."""

    def __init__(self, what: str) -> None:
        super().__init__(errno.EINVAL, f"it is {what}")


def existing_file(path: Path) -> os.stat_result | None:
    """The status of the file at the path or behind its link, or None. Raises NotAFile for anything else."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not stat.S_ISREG(status.st_mode):
        raise NotAFile("a directory" if stat.S_ISDIR(status.st_mode) else "not a regular file")
    # /dev/stdout is a link to the log, if the output is redirected to one.
    if any(os.path.samestat(status, os.fstat(descriptor)) for descriptor in OUTPUT_DESCRIPTORS):
        raise NotAFile("the file that this run's output goes to")
    return status


def replace_file(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, never a part. A link stays, as do the file's mode and owner."""
    old, target = existing_file(path), Path(os.path.realpath(path))
    draft = target.with_name(f".converge-{uuid.uuid4().hex}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if old else 0o666)) as file:
            if old:
                with suppress(PermissionError):
                    os.fchown(file.fileno(), old.st_uid, old.st_gid)
                os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
