"""An experiment's models, strategies and critics, under the names and settings in its store."""

import logging
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any, TypeAlias, TypeVar

from soundplan.evaluation.callables import Versions, version_of
from soundplan.evaluation.store.contents import StoreContents
from soundplan.evaluation.trials import endpoint_settings
from soundplan.models.endpoint import Endpoint, settled
from soundplan.models.prices import Price, Pricing
from soundplan.models.protocol import EVERY_MODEL, Model
from soundplan.modulo import Baseline
from soundplan.modulo.baselines import model_named
from soundplan.modulo.critics import PlanCritic, description_of
from soundplan.modulo.run import Strategy
from soundplan.modulo.strategies import STRATEGIES
from soundplan.pddl import InputError
from soundplan.wording import quote

T = TypeVar("T")
Several: TypeAlias = str | T | Iterable[str | T] | Mapping[str, str | T]
"""One, a list, or a mapping from the names to record."""
Critics: TypeAlias = Iterable[PlanCritic] | Mapping[str, PlanCritic]

_OPENAI = "https://api.openai.com/v1"
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelEntry:
    """`settings` are the model's part of a trial's identity. `price` is one that the user gave."""

    name: str
    model: Model
    settings: Mapping[str, Any]
    price: Price | None = None


def model_entries(
    models: Several[Model],
    prices: Mapping[str, Price],
    same_as: Mapping[str, str],
    stored: StoreContents,
) -> list[ModelEntry]:
    """`same_as` has the URL under which the store knows a model that has moved."""
    entries: dict[str, ModelEntry] = {}
    for label, given in _labelled(models):
        model = model_named(given) if isinstance(given, str) else given
        name = _name(label, model, "model", "models")
        if name in entries:
            raise InputError(f"the model {quote(name)} is given twice")
        settings: dict[str, Any] = model.settings if isinstance(model, Baseline) else {}
        if isinstance(model, Endpoint):
            # Settled here, so that a worker's environment cannot send a trial to another endpoint.
            model = settled(model)
            earlier = same_as.get(name, same_as.get(EVERY_MODEL))
            settings = _settings(name, model, earlier, stored.endpoints.get(name, set()))
        entries[name] = ModelEntry(name, model, settings, prices.get(name))
    for name in prices.keys() - {EVERY_MODEL, *entries}:
        raise InputError(f"there is a price for {quote(name)}, which is none of the models")
    return _with_price(list(entries.values()), prices.get(EVERY_MODEL))


def named_strategies(strategies: Several[Strategy]) -> dict[str, str | Strategy]:
    """A shipped strategy is given by its name, even if it came as a function."""
    shipped = {id(function): name for name, function in STRATEGIES.items()}
    found: dict[str, str | Strategy] = {}
    for label, given in _labelled(strategies):
        strategy = shipped.get(id(given), given)
        name = _name(label, strategy, "strategy", "strategies")
        if name in STRATEGIES and strategy != name:
            raise InputError(f"{quote(name)} is the name of a shipped strategy; choose another")
        if found.setdefault(name, strategy) != strategy:
            raise InputError(f"two strategies are named {quote(name)}")
    return found


def named_critics(critics: Critics) -> list[tuple[str, PlanCritic]]:
    """Each with its part of a trial's identity: its name, and the rule that the prompt states."""
    found = []
    for label, critic in _labelled(critics):
        rule = description_of(critic)
        is_described = rule and hasattr(critic, "description")  # as the shipped ones are
        name = label if is_described else _name(label, critic, "critic", "critics")
        found.append((": ".join(filter(None, (name, rule))), critic))
    return found


def code_versions(
    entries: Sequence[ModelEntry],
    strategies: Mapping[str, str | Strategy],
    critics: Critics,
    same_as: Mapping[str, str],
    stored: StoreContents,
) -> dict[str, Versions]:
    """The version of each of the user's own callables, by its role and name."""
    own: list[tuple[str, str, object]] = [
        *(
            ("model", e.name, e.model)
            for e in entries
            if not isinstance(e.model, Endpoint | Baseline)
        ),
        *(("strategy", name, each) for name, each in strategies.items() if callable(each)),
        *(("critic", _critic_name(label, each), each) for label, each in _labelled(critics)),
    ]
    endpoints = {entry.name for entry in entries if isinstance(entry.model, Endpoint)}
    for name in same_as.keys() - {name for _, name, _ in own} - endpoints:
        if name != EVERY_MODEL or not endpoints:
            raise InputError(
                "only a model of this run that has an endpoint can have an earlier URL"
            )
    return {
        f"{role} {name}": version_of(
            name, each, stored.code.get(f"{role} {name}", {}), same_as.get(name)
        )
        for role, name, each in own
    }


def code_settings(code: Mapping[str, Versions], model: str, strategy: str) -> dict[str, str]:
    """The part of a trial's identity that edits make. Code that was never edited adds nothing."""
    keys = {f"model {model}": "code", f"strategy {strategy}": "strategy code"}
    keys |= {name: f"{name} code" for name in code if name.startswith("critic ")}
    return {key: v for name, key in keys.items() for v in code.get(name, {}).values() if v}


def _critic_name(label: str | None, critic: PlanCritic) -> str:
    return label or description_of(critic) or _name(None, critic, "critic", "critics")


def _labelled(given: Any) -> list[tuple[str | None, Any]]:
    if isinstance(given, Mapping):
        return list(given.items())
    return [
        (None, one) for one in ([given] if isinstance(given, str) or callable(given) else given)
    ]


def _name(label: str | None, thing: object, what: str, argument: str) -> str:
    own = thing if isinstance(thing, str) else getattr(thing, "name", None)
    name = label or own or getattr(thing, "__name__", None)
    if not isinstance(name, str) or name == "<lambda>":
        advice = f'pass {argument}={{"a name": {what}}}'
        raise InputError(f"this {what} has no name to record; {advice}")
    return name


def _settings(
    name: str, model: Endpoint, earlier: str | None, stored: Set[str | None]
) -> dict[str, Any]:
    settings = endpoint_settings(model) | ({} if model.name == name else {"served_as": model.name})
    places = {place or _OPENAI: place for place in sorted(stored, key=str)}
    known = f"the store has trials of {quote(name)} at {' and '.join(places)}"
    if earlier is None:
        if stored and settings.get("endpoint") not in stored:
            advice = "if this is the same model, --same-as with that URL goes on with them"
            _log.warning("%s, which this run does not reuse; %s", known, advice)
        return settings
    if earlier not in places:
        earlier = endpoint_settings(replace(model, base_url=earlier))["endpoint"]
    if stored and earlier not in places:
        raise InputError(f"{known}, and none at {earlier}")
    settings["endpoint"] = places.get(earlier, earlier)
    return {key: value for key, value in settings.items() if value is not None}


def _with_price(entries: list[ModelEntry], price: Price | None) -> list[ModelEntry]:
    """A price that names no model is for those with no list price or, if all have one, for all."""
    if price is None:
        return entries
    unpriced = [e for e in entries if not (e.price or isinstance(e.model, Baseline))]
    unlisted = [e for e in unpriced if not Pricing.of(e.name, e.settings).known]
    names = {entry.name for entry in unlisted or unpriced}
    return [replace(entry, price=price) if entry.name in names else entry for entry in entries]
