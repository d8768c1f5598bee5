"""An emulator of Google Compute Engine's forwarding rules, routers and the resources that they refer to."""

from .server import ComputeEngine

__all__ = ["ComputeEngine"]
