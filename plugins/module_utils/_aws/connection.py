"""Connects to AWS with amazon.aws's options."""

from __future__ import annotations

import threading
from functools import cache
from typing import Any

from .._engine.cloud import Cloud
from .._engine.errors import InvalidInput, Unauthenticated
from .._engine.fields import Option
from .._engine.parse import matching
from .._engine.values import Params
from .._task.sdk import importing
from .errors import refuse_web_page, translated

OPTIONS = (
    Option(
        "access_key",
        """The access key id.

        The credentials all come from one place, the first of these that has any: the task, the defaults of
        C(group/converge.cloud.aws), those of C(group/aws), the environment, and then boto3's own chain.""",
        aliases=("aws_access_key_id", "aws_access_key"),
        env=("AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY"),
    ),
    Option(
        "secret_key",
        "The secret access key.",
        aliases=("aws_secret_access_key", "aws_secret_key"),
        env=("AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY"),
        secret=True,
    ),
    Option(
        "session_token",
        "The session token of temporary credentials.",
        aliases=("aws_session_token",),
        env=("AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN"),
        secret=True,
    ),
    Option(
        "profile",
        "A profile in the AWS configuration files. It cannot be combined with keys.",
        aliases=("aws_profile",),
        env=("AWS_PROFILE", "AWS_DEFAULT_PROFILE"),
    ),
    Option(
        "region",
        "The region; failing this and the variables, the profile's. For Route 53 it only picks the partition.",
        aliases=("aws_region",),
        env=("AWS_REGION", "AWS_DEFAULT_REGION"),
        parse=matching(r"[a-z0-9-]*", "a region such as eu-west-1"),
    ),
    Option(
        "endpoint_url",
        "Another endpoint than AWS's own. boto3 also reads E(AWS_ENDPOINT_URL).",
        aliases=("aws_endpoint_url",),
        env=("AWS_URL",),
        parse=matching(r"(https?://\S+)?", "a URL that starts with https:// or http://"),
    ),
    Option("aws_ca_bundle", "The certificate authorities to trust.", type="path", env=("AWS_CA_BUNDLE",)),
    Option("validate_certs", "Whether to verify the endpoint's TLS certificate.", type="bool", default=True),
    Option("aws_config", "Settings for C(botocore.config.Config), such as C(proxies).", type="dict"),
    Option(
        "debug_botocore_endpoint_logs",
        "Whether a resource module lists its API calls under the result key C(resource_actions).",
        type="bool",
        env=("ANSIBLE_DEBUG_BOTOCORE_LOGS",),
    ),
)
KEYS = {"access_key": "aws_access_key_id", "secret_key": "aws_secret_access_key", "session_token": "aws_session_token"}


class AwsConnection:
    def __init__(self, settings: Params, request_timeout: float) -> None:
        _check_credentials(settings)
        self._settings = settings
        self._clients: dict[str, Any] = {}
        self._lock = threading.Lock()
        self.account: str | None = None
        with importing("boto3"), translated():
            self._session = _new_session(settings)
            self._config = _client_config(settings, request_timeout)
            self._region: str | None = self._session.region_name
            credentials = self._session.get_credentials()
            if credentials is None:
                raise Unauthenticated(
                    "no AWS credentials were found",
                    advice="Set access_key and secret_key, or profile, or the matching AWS_ variables.",
                )
            self._keys = credentials.get_frozen_credentials()

    def secrets(self) -> list[str]:
        return [self._keys.secret_key, self._keys.token or ""]

    @property
    def region(self) -> str:
        if not self._region:
            raise InvalidInput("no region is set", advice="Set the region option or AWS_REGION.")
        return self._region

    def client(self, service: str) -> Any:
        with self._lock, translated():  # Clients are thread-safe; the session that makes them is not.
            if service not in self._clients:
                client = self._session.client(
                    service,
                    region_name=self.region if service == "sqs" else self._region or "us-east-1",
                    endpoint_url=self._settings.get("endpoint_url"),
                    verify=self._settings.get("validate_certs", True) and self._settings.get("aws_ca_bundle", True),
                    config=self._config,
                )
                client.meta.events.register("before-parse", refuse_web_page)
                self._clients[service] = client
            return self._clients[service]


def _check_credentials(settings: Params) -> None:
    given = [name for name in KEYS if name in settings]
    if given and "profile" in settings:
        raise InvalidInput(
            f"both a profile and {given[0]} are set, so it is unclear which account is meant",
            advice="Remove one of them from the task, or from the AWS_ variables.",
        )
    if given and (missing := [name for name in ("access_key", "secret_key") if name not in given]):
        raise InvalidInput(
            f"{given[0]} is set without {missing[0]}",
            advice="Credentials are never mixed: give both in the same place.",
        )


def _new_session(settings: Params) -> Any:
    with importing("boto3"):
        import boto3
        import botocore.session

    # The settings already hold the profile, if it is to be used; botocore must not take another from the environment.
    core = botocore.session.Session(session_vars={"profile": (None, None, None, None)})
    core.register_component("data_loader", _model_loader())
    keys = {argument: settings.get(name) for name, argument in KEYS.items()}
    return boto3.Session(
        botocore_session=core, profile_name=settings.get("profile"), region_name=settings.get("region"), **keys
    )


@cache
def _model_loader() -> Any:
    """Parsing the service models is most of the cost of a new client, and they never change."""
    from botocore.loaders import Loader

    return Loader()


def _client_config(settings: Params, request_timeout: float) -> Any:
    from botocore.config import Config

    ours = {
        "connect_timeout": min(5, request_timeout),
        "read_timeout": request_timeout,
        "retries": {"total_max_attempts": 1},  # botocore's retries know nothing of wait_timeout.
        "max_pool_connections": 128,
    }
    try:
        return Config(**ours | settings.get("aws_config", {}))
    except TypeError as error:
        raise InvalidInput(f"aws_config is not valid: {error}") from error


@cache
def warm_up(service: str) -> None:
    """A client that is never used pulls in all that botocore loads lazily."""
    session = _new_session({"access_key": "none", "secret_key": "none", "region": "us-east-1"})
    session.client(service, endpoint_url="http://localhost")


AWS = Cloud(
    name="aws",
    options=OPTIONS,
    credentials=(*KEYS, "profile"),
    endpoint="endpoint_url",
    peer_groups=("ansible.builtin.aws", "amazon.aws.aws", "community.aws.aws"),
    connect=AwsConnection,
)
