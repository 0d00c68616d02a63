"""The async entry points. Each runs its plain namesake over a `modulo.bridge.Bridge`."""

from soundplan.aio.solving import solve

__all__ = ["solve"]
