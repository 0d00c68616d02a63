"""Validate PDDL plans, rename domains, and wrap a language model in a verifier loop."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from soundplan.version import __version__ as __version__

if TYPE_CHECKING:
    from soundplan.authoring import compare
    from soundplan.evaluation import evaluate
    from soundplan.modulo import Budget, ModelError, Reply, solve
    from soundplan.mystery import rename
    from soundplan.pddl import InputError, Step, Task, load, parse
    from soundplan.prose import read_answer
    from soundplan.verifier import Flaw, Verdict, validate

# Each name is imported on first use, so that validating a plan does not pay for the rest.
_HOMES: dict[str, tuple[str, ...]] = {
    "aio": (),
    "authoring": ("compare",),
    "evaluation": ("evaluate",),
    "modulo": ("Budget", "ModelError", "Reply", "solve"),
    "mystery": ("rename",),
    "pddl": ("InputError", "Step", "Task", "load", "parse"),
    "prose": ("read_answer",),
    "verifier": ("Flaw", "Verdict", "validate"),
}

__all__ = [
    "Budget",
    "Flaw",
    "InputError",
    "ModelError",
    "Reply",
    "Step",
    "Task",
    "Verdict",
    "compare",
    "evaluate",
    "load",
    "parse",
    "read_answer",
    "rename",
    "solve",
    "validate",
]


def __getattr__(name: str) -> Any:
    for package, names in _HOMES.items():
        if name == package or name in names:
            module = import_module(f"soundplan.{package}")
            globals()[name] = module if name == package else getattr(module, name)
            return globals()[name]
    raise AttributeError(f"module 'soundplan' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
