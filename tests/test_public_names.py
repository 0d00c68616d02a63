"""The manual's table and the code agree on what is public. tests/release holds it for good."""

import re
from importlib import import_module
from pathlib import Path

import soundplan

ROOT = Path(soundplan.__file__).parent
PAGE = Path(__file__).resolve().parents[1] / "docs" / "python.md"
PROMISED = {
    module: re.findall(r"`(\w+)`", names)
    for module, names in re.findall(r"^\| `(soundplan\S*)` \|(.*?)\|", PAGE.read_text(), re.M)
}


def test_each_module_exports_just_what_the_manual_promises():
    for name, promised in PROMISED.items():
        module = import_module(name)
        assert sorted(module.__all__) == sorted(promised)
        assert all(callable(getattr(module, public)) for public in promised)


def test_no_other_module_exports_anything():
    exporting = {
        ".".join(("soundplan", *path.relative_to(ROOT).with_suffix("").parts))
        for path in ROOT.rglob("*.py")
        if "__all__" in path.read_text("utf-8")
    }
    assert {name.removesuffix(".__init__") for name in exporting} == set(PROMISED)


def test_the_package_is_marked_as_typed():
    assert (ROOT / "py.typed").is_file()
