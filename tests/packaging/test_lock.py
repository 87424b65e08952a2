"""requirements.txt is generated from pyproject.toml by `make lock`, and must not fall behind."""

import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
DECLARED = [*PROJECT["dependencies"], *EXTRAS["book"], *EXTRAS["course"], *EXTRAS["dev"]]
LINES = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
LOCK = [Requirement(line) for line in LINES if not line.startswith("#")]


def applies(requirement, **environment):
    return requirement.marker is None or requirement.marker.evaluate(environment)


def pins(**environment):
    return {
        canonicalize_name(pin.name): Version(next(iter(pin.specifier)).version)
        for pin in LOCK
        if applies(pin, **environment)
    }


def test_every_line_pins_one_final_release():
    for pin in LOCK:
        (specifier,) = pin.specifier
        assert specifier.operator == "==" and not Version(specifier.version).is_prerelease, pin


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_the_lock_meets_every_declared_range(platform):
    locked = pins(sys_platform=platform)
    for wanted in map(Requirement, DECLARED):
        if applies(wanted, sys_platform=platform):
            version = locked.get(canonicalize_name(wanted.name))
            assert version and version in wanted.specifier, f"{wanted}: run `make lock`"


def test_the_lock_holds_what_the_declared_packages_need_and_no_more():
    needed = set()
    queue = [wanted for wanted in map(Requirement, DECLARED) if applies(wanted)]
    while queue:
        wanted = queue.pop()
        name = canonicalize_name(wanted.name)
        for extra in ("", *wanted.extras):
            if (name, extra) not in needed:
                needed.add((name, extra))
                needs = map(Requirement, metadata.requires(name) or [])
                queue += [need for need in needs if applies(need, extra=extra)]
    assert {name for name, _ in needed} == pins().keys(), "run `make lock`"
