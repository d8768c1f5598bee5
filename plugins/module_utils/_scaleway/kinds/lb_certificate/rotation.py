"""Puts a new certificate in the place of an old one, so that no frontend is ever without.

The steps are: create the successor under a name of its own, wait until it is issued, swap it into every frontend,
delete the old one, and rename the successor. Each pass starts from a fresh read and does what is left, so a later run
takes up an interrupted one.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from ...._engine.errors import Conflict, ConvergeError, NotFound, Refused
from ...._engine.lock import locked
from ...._engine.values import Json
from ...errors import Rejected
from ...lb_settings import pass_on_line
from ...objects import CERTIFICATES, FRONTENDS, SUCCESSOR_SUFFIX, frontend_body, is_valid
from ...part import LbPart


@dataclass(frozen=True)
class Rotation:
    adapter: LbPart
    lb_id: str
    name: str
    is_wanted: Callable[[Json], bool]
    create: Callable[[str], Json]
    """Creates the wanted certificate under the given name."""

    def run(self) -> None:
        backoff = self.adapter.activity.deadline.backoff()
        while True:
            try:
                if self._one_pass():
                    return
                if not backoff.pause():
                    raise self.adapter.activity.deadline.expired("an earlier rotation to be finished")
            except (Conflict, NotFound):
                if not backoff.pause(Conflict.seconds_to_outlast):
                    raise

    def await_issuing(self, certificate: Json) -> None:
        """One that fails is deleted again, so that the next run starts afresh."""

        def settled() -> Json | None:
            now = self.adapter.read("GetCertificate", certificate_id=certificate["id"])
            return now if now["status"] in ("ready", "error") else None

        if certificate["status"] != "ready":
            certificate = self.adapter.activity.deadline.wait_for(f"the certificate {self.name} to be issued", settled)
        if certificate["status"] == "error":
            with suppress(ConvergeError):  # The failure to issue it is the one to report.
                self.adapter.send_deletion(certificate["id"])
            raise Refused(
                f"Scaleway could not issue it: {certificate.get('status_details') or 'it gives no reason'}",
                advice="Check that every name resolves to the load balancer, and run the task again.",
            )

    def _one_pass(self) -> bool:
        """Returns whether the rotation is over."""
        names = (self.name, self.name + SUCCESSOR_SUFFIX)
        listed = self.adapter.read_all("ListCertificates", lb_id=self.lb_id, name=self.name)
        family = sorted((one for one in listed if one["name"] in names), key=lambda one: one["name"] != self.name)
        keeper = next((one for one in family if one["status"] != "error" and self.is_wanted(one)), None)
        if not keeper and any(one["name"] != self.name for one in family):
            # An earlier rotation was for another certificate. It is finished first, to free the successor's name.
            best = max(family, key=lambda one: (is_valid(CERTIFICATES.outline(one)), one["status"] == "ready"))
            self._leave_only(best, family)
            return False
        keeper = keeper or self.create(names[1])
        self.await_issuing(keeper)
        self._leave_only(keeper, family)
        return True

    def _leave_only(self, keeper: Json, family: list[Json]) -> None:
        others = {one["id"] for one in family} - {keeper["id"]}
        if any(CERTIFICATES.outline(one)["owner"] for one in family if one["id"] in others):
            pass_on_line(self.adapter, self.lb_id, sorted(others), keeper["id"])
        if users := self._users(others):
            for frontend in users:
                self._swap(frontend, others, keeper["id"])
            self.adapter.wait_for_lb(self.lb_id, instances=True)
        for other in sorted(others):
            try:
                self.adapter.send_deletion(other)
            except Rejected as error:
                if self._users(others):
                    raise Conflict(f"DeleteCertificate failed: {error.message}", code=error.code) from error
                raise
        if keeper["name"] != self.name:
            self.adapter.write("UpdateCertificate", certificate_id=keeper["id"], name=self.name)

    def _users(self, ids: set[str]) -> list[Json]:
        frontends = self.adapter.list_live(FRONTENDS, self.lb_id) if ids else []
        return [one for one in frontends if not ids.isdisjoint(one["certificate_ids"])]

    def _swap(self, listed: Json, old_ids: set[str], new_id: str) -> None:
        """One write drops the old and adds the new in its position. It repeats all other settings, hence the lock."""
        with locked(self.adapter.key_to(FRONTENDS, listed["name"], self.lb_id), self.adapter.activity):
            if not (frontend := self.adapter.get_live(FRONTENDS, listed["id"])):
                return
            ids = list(dict.fromkeys(new_id if one in old_ids else one for one in frontend["certificate_ids"]))
            body = frontend_body(frontend) | {"certificate_ids": ids}
            self.adapter.write_json("UpdateFrontend", "PUT", f"frontends/{frontend['id']}", body)
