"""The file that an export goes to."""

from __future__ import annotations

import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .._engine.errors import Refused


class Destination:
    def __init__(self, dest: str) -> None:
        self.dest = dest
        self.path = Path(os.path.realpath(dest))  # A link stays, and the file behind it is replaced.
        with self._explaining("read"):
            self.has_folder = self.path.parent.is_dir()
            exists = self.path.exists()
            if dest.endswith("/") or (exists and not self.path.is_file()):
                what = "a directory" if dest.endswith("/") or self.path.is_dir() else "not a regular file"
                raise Refused(f"dest {dest} is {what}", advice="Give the path of a file.")
            self.content = self.path.read_bytes() if exists else None

    def check_folder(self) -> None:
        if not self.has_folder:
            raise Refused(f"the folder of dest, {self.path.parent}, does not exist", advice="Create it first.")
        if not os.access(self.path.parent, os.W_OK | os.X_OK):
            raise Refused(f"the folder of dest, {self.path.parent}, is not writable")

    def write(self, content: bytes) -> None:
        """A reader sees the old file or the new one, never a part."""
        draft = self.path.with_name(f".converge-{uuid.uuid4().hex}")
        with self._explaining("write"):
            try:
                with draft.open("xb") as file:
                    if self.content is not None:
                        old = self.path.stat()
                        with suppress(PermissionError):
                            os.fchown(file.fileno(), old.st_uid, old.st_gid)
                        os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(self.path)
            finally:
                draft.unlink(missing_ok=True)

    def diff(self, content: str) -> dict[str, str]:
        before = (self.content or b"").decode(errors="replace")
        return {"before_header": self.dest, "after_header": self.dest, "before": before, "after": content}

    @contextmanager
    def _explaining(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Refused(f"cannot {verb} dest {self.dest}: {error.strerror}") from error
