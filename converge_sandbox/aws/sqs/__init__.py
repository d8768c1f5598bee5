"""SQS queues. Messages and permissions are left to moto."""

from .queues import Queues

__all__ = ["Queues"]
