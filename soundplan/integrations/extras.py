"""Naming the extra that a module needs."""

from importlib.util import find_spec

from soundplan.wording import install_hint


def require(module: str, extra: str) -> None:
    if find_spec(module) is None:
        raise ModuleNotFoundError(f"{module} is not installed; {install_hint(extra)}", name=module)
