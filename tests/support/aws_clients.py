"""Plain boto3 clients for the sandbox, which neither retry nor check what they send."""

from functools import cache

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import ClientError

UNAIDED = Config(retries={"total_max_attempts": 1}, parameter_validation=False)


@cache
def client(sandbox, service, region="us-east-1", key="testing"):
    return _session().client(
        service,
        region,
        endpoint_url=sandbox.urls["aws"],
        aws_access_key_id=key,
        aws_secret_access_key="testing",
        config=UNAIDED,
    )


@cache
def _session():
    return boto3.Session()


def error_code(call, *args, **kwargs):
    """The code of the error with which the call must fail."""
    with pytest.raises(ClientError) as raised:
        call(*args, **kwargs)
    return raised.value.response["Error"]["Code"]
