"""Error replies. Only the 404s were recorded; the rest have the shapes common to Scaleway's APIs."""


class ApiError(Exception):
    def __init__(self, status: int, message: str, **details: object) -> None:
        self.status = status
        self.message = message
        self.details = details

    def body(self, typed: bool) -> dict[str, object]:
        return {"message": self.message} | (self.details if typed else {})


def not_found(noun: str) -> ApiError:
    return ApiError(404, f"{noun} not Found")


def invalid(argument: str, help_message: str, reason: str = "constraint", status: int = 400) -> ApiError:
    details = [{"argument_name": argument, "reason": reason, "help_message": help_message}]
    return ApiError(status, "invalid argument(s)", type="invalid_arguments", details=details)


def in_use(help_message: str) -> ApiError:
    return ApiError(
        412,
        "precondition is not respected",
        type="precondition_failed",
        precondition="resource_still_in_use",
        help_message=help_message,
    )


def over_quota(resource: str, quota: int) -> ApiError:
    details = [{"resource": resource, "quota": quota, "current": quota}]
    return ApiError(403, "quota(s) exceeded for this resource", type="quotas_exceeded", details=details)


def not_ready(lb_id: str, status: str) -> ApiError:
    lb = {"resource": "lb", "resource_id": lb_id}
    if status == "locked":
        return ApiError(403, "resource is locked", type="locked", **lb)
    return ApiError(409, "resource is in a transient state", type="transient_state", current_state=status, **lb)


def unauthenticated(reason: str) -> ApiError:
    return ApiError(401, "authentication is denied", type="denied_authentication", method="api_key", reason=reason)


def denied(action: str) -> ApiError:
    details = [{"resource": "loadbalancer", "action": action}]
    return ApiError(403, "insufficient permissions", type="permissions_denied", details=details)
