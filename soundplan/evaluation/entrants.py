"""The models of an experiment, and what is recorded of each. No credential is."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from soundplan.evaluation.trials import key_of, number
from soundplan.modulo.models import model_named
from soundplan.modulo.models.credentials import address, public_params, public_query
from soundplan.modulo.models.endpoint import Endpoint, url_of
from soundplan.modulo.models.protocol import Model
from soundplan.pddl.errors import InputError
from soundplan.wording import quote

Models = str | Model | Iterable[str | Model] | Mapping[str, str | Model]


@dataclass(frozen=True, slots=True)
class Entrant:
    name: str
    model: Model
    settings: Mapping[str, Any]


def entrants_of(models: Models) -> list[Entrant]:
    named: list[tuple[str | None, str | Model]]
    if isinstance(models, Mapping):
        named = list(models.items())
    elif isinstance(models, str) or callable(models):
        named = [(None, models)]
    else:
        named = [(None, model) for model in models]
    found: dict[str, Entrant] = {}
    for name, model in named:
        entrant = _entrant(name, model_named(model) if isinstance(model, str) else model)
        if found.setdefault(entrant.name, entrant) is not entrant:
            raise InputError(f"the model {quote(entrant.name)} is given twice")
    return list(found.values())


def settings_of(endpoint: Endpoint) -> dict[str, Any]:
    """What can change the results. A timeout can, as it leaves the slow replies unjudged."""
    settings = {
        "endpoint": endpoint.base_url and _public(endpoint.base_url),
        "temperature": number(endpoint.temperature),
        "max_tokens": endpoint.max_tokens,
        "timeout": None if endpoint.timeout == Endpoint.timeout else number(endpoint.timeout),
        **{f"param {key}": value for key, value in public_params(endpoint.params).items()},
    }
    return {key: value for key, value in settings.items() if value is not None}


def _entrant(name: str | None, model: Model) -> Entrant:
    own = getattr(model, "name", None) or getattr(model, "__name__", None)
    name = name or own
    if not isinstance(name, str) or name == "<lambda>":
        # The store knows a callable by its name alone, and would take two lambdas for one model.
        raise InputError('this model has no name to record; pass models={"a name": model}')
    if not isinstance(model, Endpoint):
        return Entrant(name, model, {})
    # Settled here, so that a worker's environment cannot send a trial to another endpoint.
    model = replace(model, base_url=url_of(model))
    return Entrant(name, model, settings_of(model) | ({} if own == name else {"served_as": own}))


def _public(url: str) -> str:
    """A query may choose the deployment or hold a key, so it counts, but only by a digest."""
    query = public_query(url)
    return address(url).rstrip("/") + (f"?[{key_of(query)[:6]}]" if query else "")
