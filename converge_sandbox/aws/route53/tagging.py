"""Tags on zones and health checks, kept in moto's backend."""

from ..tags import MAX_TAGS, check_tags
from ..wire import Action, AwsError, Json, Operations
from .registry import Registry, backend, check_length


class Tagging:
    def __init__(self, registry: Registry) -> None:
        self._quirks = registry.quirks
        self.operations: Operations = {
            "ChangeTagsForResource": self.change,
            "ListTagsForResource": self.list_one,
            "ListTagsForResources": self.list_many,
        }

    def change(self, action: Action) -> Json:
        params = action.params
        current = _tags(action, params["ResourceId"])
        if "AddTags" not in params and "RemoveTagKeys" not in params:
            raise AwsError("InvalidInput", "The request must add or remove at least one tag.")
        for field in params.keys() & ("AddTags", "RemoveTagKeys"):
            check_length(field, params[field], 1, 10 if self._quirks.limits_tag_batches else len(params[field]))
        added = {tag.get("Key") or "": tag.get("Value") or "" for tag in params.get("AddTags", [])}
        removed = params.get("RemoveTagKeys", [])
        check_tags(added, removed, self._quirks, "InvalidInput")
        tags = {key: value for key, value in (current | added).items() if key not in removed}
        if self._quirks.limits_zone_tags and sum(not key.startswith("aws:") for key in tags) > MAX_TAGS:
            raise AwsError("InvalidInput", f"A resource can have at most {MAX_TAGS} tags.")
        backend(action).resource_tags[params["ResourceId"]] = tags
        return {}

    def list_one(self, action: Action) -> Json:
        return {"ResourceTagSet": _tag_set(action, action.params["ResourceId"])}

    def list_many(self, action: Action) -> Json:
        check_length("resourceIds", action.params["ResourceIds"], 1, 10)
        return {"ResourceTagSets": [_tag_set(action, resource_id) for resource_id in action.params["ResourceIds"]]}


def _tags(action: Action, resource_id: str) -> dict[str, str]:
    route53 = backend(action)
    if "/" in resource_id:
        raise AwsError("InvalidInput", f"Value '{resource_id}' at 'resourceId' must be an id without a prefix.")
    if action.params["ResourceType"] == "hostedzone":
        route53.get_hosted_zone(resource_id)
    else:
        route53.get_health_check(resource_id)
    return route53.list_tags_for_resource(resource_id)


def _tag_set(action: Action, resource_id: str) -> Json:
    tags = [{"Key": key, "Value": value} for key, value in _tags(action, resource_id).items()]
    return {"ResourceType": action.params["ResourceType"], "ResourceId": resource_id, "Tags": tags}
