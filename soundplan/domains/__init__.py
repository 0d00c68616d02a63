"""Built-in tasks, problem generators, and suites of problems."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from soundplan.domains.catalogue import builtin_task, load_suite
    from soundplan.domains.generating import generate
    from soundplan.domains.suite import Suite
    from soundplan.mystery.isomorphism import fingerprint

__all__ = ["Suite", "builtin_task", "fingerprint", "generate", "load_suite"]
_MODULES = {
    "Suite": "domains.suite",
    "fingerprint": "mystery.isomorphism",
    "generate": "domains.generating",
}


def __getattr__(name: str) -> Any:
    # On first use, so that a command that is given files does not import the generators.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"soundplan.{_MODULES.get(name, 'domains.catalogue')}"), name)
