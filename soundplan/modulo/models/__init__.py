"""Models: an endpoint, an offline baseline, or any callable."""

from typing import Any

from soundplan.modulo.models.baselines import PREFIX, Baseline
from soundplan.modulo.models.endpoint import Endpoint
from soundplan.modulo.models.protocol import Model


def model_named(name: str, seed: int = 0, **settings: Any) -> Model:
    """A baseline, which takes `seed`, or else an endpoint, which takes `settings`."""
    return Baseline(name, seed) if name.startswith(PREFIX) else Endpoint(name, **settings)
