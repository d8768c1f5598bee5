"""A load balancer's attachments to private networks."""

from __future__ import annotations

from functools import partial
from operator import itemgetter

from ...._engine.errors import Conflict, InDoubt, NotFound, Refused
from ...._engine.values import State
from ...errors import Rejected
from ...service import ScalewayAdapter
from ...steps import Step, all_or_nothing
from .fields import MAX_NETWORKS

ATTACH, DETACH = "AttachPrivateNetwork", "DetachPrivateNetwork"


def attached(adapter: ScalewayAdapter, lb_id: str) -> list[State]:
    """One that is pending or has failed says so, and so differs from one that a task asks for."""
    networks = [
        {"id": one["private_network_id"], "ipam_ids": one.get("ipam_ids") or []}
        | ({} if one["status"] == "ready" else {"status": one["status"]})
        for one in adapter.read_all("ListLbPrivateNetworks", lb_id=lb_id)
    ]
    return sorted(networks, key=itemgetter("id"))


def bring_in_line(adapter: ScalewayAdapter, lb_id: str, before: list[State], wanted: list[State]) -> None:
    """Attaches before it detaches. Where an attachment has to make way, it is put back if the new one fails."""
    now = _settled(adapter, lb_id) if any("status" in network for network in before) else before
    coming = [one for one in wanted if not any(_serves(network, one) for network in now)]
    leaving = {network["id"]: network for network in now if not any(_serves(network, one) for one in wanted)}
    for failed in [network for network in leaving.values() if "status" in network]:
        _detach(adapter, lb_id, failed["id"])
    room = MAX_NETWORKS - sum("status" not in network or network["id"] not in leaving for network in now)
    working = {network_id: network for network_id, network in leaving.items() if "status" not in network}
    # An attachment's address cannot be changed.
    swaps = [(working.pop(one["id"]), one) for one in coming if one["id"] in working]
    added = [one for one in coming if all(one is not new for _old, new in swaps)]
    fitting = max(room, len(added) - len(working))
    swaps += [(working.popitem()[1], one) for one in added[fitting:]]
    for network in added[:fitting]:
        _attach(adapter, lb_id, network)
    for old, new in swaps:
        _swap(adapter, lb_id, old, new)
    for network_id in working:
        _detach(adapter, lb_id, network_id)


def _serves(network: State, wanted: State) -> bool:
    has_address = wanted["ipam_ids"] in ([], network["ipam_ids"])
    return network["id"] == wanted["id"] and network.get("status") in (None, wanted.get("status")) and has_address


def _swap(adapter: ScalewayAdapter, lb_id: str, old: State, new: State) -> None:
    def send(network_id: str, network: State | None) -> None:
        if network is None:
            _detach(adapter, lb_id, network_id)
            return
        try:
            _attach(adapter, lb_id, network)
        except (Rejected, NotFound):
            if network is not old:
                raise
            # An address that Scaleway chose may have been released with the attachment.
            _attach(adapter, lb_id, old | {"ipam_ids": []})
            adapter.activity.warn(f"the private network {old['id']} is attached again, but with another address.")

    def read(network_id: str) -> State | None:
        return next((one for one in _settled(adapter, lb_id) if one["id"] == network_id), None)

    steps = [
        Step[State | None](partial(send, network_id), partial(read, network_id), was, becomes)
        for network_id, was, becomes in [(old["id"], old, None), (new["id"], None, new)]
    ]
    all_or_nothing(adapter.activity, "private networks", steps)


def _attach(adapter: ScalewayAdapter, lb_id: str, network: State) -> None:
    _send(adapter, ATTACH, lb_id, network["id"], ipam_ids=network["ipam_ids"])
    if any(one["id"] == network["id"] and "status" in one for one in _settled(adapter, lb_id)):
        raise Refused(
            f"attaching the private network {network['id']} ended in the status error",
            advice="Check the network and its address. The next run tries again.",
        )


def _detach(adapter: ScalewayAdapter, lb_id: str, network_id: str) -> None:
    _send(adapter, DETACH, lb_id, network_id)
    _settled(adapter, lb_id, without=network_id)


def _send(adapter: ScalewayAdapter, operation: str, lb_id: str, network_id: str, **request: object) -> None:
    """After a lost reply or a refusal, the list tells whether the call, or a rival's, has taken effect."""
    backoff = adapter.activity.deadline.backoff()
    while True:
        try:
            adapter.write(operation, lb_id=lb_id, private_network_id=network_id, repeatable=False, **request)
            return
        except (InDoubt, Rejected, NotFound) as error:
            is_attached = any(one["id"] == network_id for one in _settled(adapter, lb_id))
            if is_attached == (operation == ATTACH):
                if operation not in adapter.activity.in_doubt:
                    raise Conflict(f"{operation} failed: {error.message}", code=error.code) from error
                adapter.activity.settle_doubts()
                return
            if not (isinstance(error, InDoubt) and backoff.pause(error.seconds_to_outlast)):
                raise


def _settled(adapter: ScalewayAdapter, lb_id: str, without: str = "") -> list[State]:
    """A detached network stays listed as pending for a while."""
    deadline = adapter.activity.deadline
    for _spent in deadline.attempts():
        networks = attached(adapter, lb_id)
        if not any(one.get("status") not in (None, "error") or one["id"] == without for one in networks):
            return networks
    raise deadline.expired(f"the private networks of the load balancer {lb_id} to be ready")
