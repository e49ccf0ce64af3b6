import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

CHECKOUT = Path(__file__).parents[2]


def test_every_dependency_is_pinned_within_its_range():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = (CHECKOUT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    extras = [line for extra in project["optional-dependencies"].values() for line in extra]
    for requirement in map(Requirement, project["dependencies"] + extras):
        versions = [
            str(pin.specifier).removeprefix("==")
            for pin in pins
            if pin.name == canonicalize_name(requirement.name)
        ]
        assert versions, f"{requirement.name} has no pin: run `make pins`"
        assert all(version in requirement.specifier for version in versions), requirement
