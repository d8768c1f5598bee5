"""Sets scenes in the sandbox's Compute Engine, and looks at them, without the collection."""

import json
import re

from werkzeug.test import EnvironBuilder

from tests.support.recordings import FOLDER, recording

PROJECT = "projects/demo-project"
HERE = f"{PROJECT}/regions/europe-west1"
API = "https://www.googleapis.com/compute/v1/"


def link(path):
    """From "projects/...", "global/KIND/NAME", or "KIND/NAME" in the sandbox's region."""
    home = (
        "" if path.startswith("projects/") else f"{PROJECT}/" if path.startswith(("global/", "zones/")) else f"{HERE}/"
    )
    return f"{API}{home}{path}"


def everything(sandbox, collection):
    """All resources of a kind in the project, once every operation has ended. The sandbox's traffic is bypassed."""
    sandbox.gce.settle()
    token = sandbox.variables()["GCP_ACCESS_TOKEN"]
    request = EnvironBuilder(
        f"/compute/v1/{PROJECT}/aggregated/{collection}", headers={"Authorization": f"Bearer {token}"}
    )
    scopes = sandbox.gce.answer(request.get_request()).json["items"].values()
    return [resource for scope in scopes for resource in scope.get(collection, [])]


def sent(sandbox, operation):
    """The bodies of the requests for one API method."""
    return [json.loads(call.body) for call in sandbox.traffic.calls if call.operation == operation]


def add(sandbox, path, **body):
    return sandbox.gce.write("insert", path, body)


def recorded(kind):
    """Every resource of one kind in the recorded replies, with valid names in place of the masks."""
    names = [f"gce/{path.stem}" for path in sorted((FOLDER / "gce").glob("*.json"))] or ["gce/absent"]
    pending = [exchange["response"] for name in names for exchange in recording(name)["exchanges"]]
    while pending:
        item = pending.pop()
        if isinstance(item, dict) and item.get("kind") == f"compute#{kind}":
            yield json.loads(re.sub(r"\$\{\w+\}|GOOGLE_PROJECT", "masked", json.dumps(item)))
        elif isinstance(item, dict | list):
            pending += item.values() if isinstance(item, dict) else item
