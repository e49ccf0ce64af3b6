"""Validates the parameters of an evaluation."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pydantic import Field

from playrec_db.errors import PlayrecError
from playrec_db.evaluation.protocols import PROTOCOLS
from playrec_db.methods.base import Method
from playrec_db.methods.registry import METHODS, MethodLike, get_method, load_method
from playrec_db.methods.settings import Settings
from playrec_db.training.settings import TrainSettings


class _SplitSettings(Settings):
    playlists: int = Field(ge=1, le=10**9)
    seed: int = Field(ge=0, le=2**32)


@dataclass(frozen=True, slots=True)
class EvaluationPlan:
    """The validated parameters of one run."""

    protocol: str
    # Keyed by the label under which their scores are stored.
    methods: dict[str, Method]
    playlists: int
    seed: int
    # Score the proportional protocol's validation share, to tune without touching its test share.
    validation: bool
    training: TrainSettings


def build_plan(
    protocol: str = "challenge",
    methods: Iterable[MethodLike] = (),
    playlists: int | None = None,
    seed: int = 0,
    validation: bool = False,
    settings: Mapping[str, float] | None = None,
) -> EvaluationPlan:
    """Validate the parameters of `evaluate`, and fill in the defaults of `protocol`.

    Each of `settings` goes to training or to the `methods` that declare it.
    """
    name = protocol.strip().lower().replace("_", "-")
    if name not in PROTOCOLS:
        raise PlayrecError(
            f"There is no protocol '{protocol}': choose from {', '.join(PROTOCOLS)}."
        )
    if validation and name != "proportional":
        raise PlayrecError(
            f"Protocol {name} has no validation share: tune with another --seed instead."
        )
    requested = list(methods) or PROTOCOLS[name].methods or METHODS
    loaded = dict.fromkeys(get_method(load_method(method)) for method in requested)
    values = settings or {}
    known_names = [
        *(key for method in loaded for key in method.settings),
        *TrainSettings.model_fields,
    ]
    if unknown := sorted(values.keys() - known_names):
        choices = ", ".join(dict.fromkeys(known_names))
        raise PlayrecError(f"This run has no setting '{unknown[0]}': choose from {choices}.")

    def select_values(names: Iterable[str]) -> dict[str, float]:
        return {key: values[key] for key in names if key in values}

    split = _SplitSettings(
        playlists=PROTOCOLS[name].playlists if playlists is None else playlists, seed=seed
    )
    return EvaluationPlan(
        name,
        _label_methods([method.with_settings(select_values(method.settings)) for method in loaded]),
        split.playlists,
        split.seed,
        validation,
        TrainSettings.from_values(select_values(TrainSettings.model_fields)),
    )


def _label_methods(methods: list[Method]) -> dict[str, Method]:
    """Return `methods` by label. Variants of one method are numbered: `knn`, `knn 2`."""
    labelled = {}
    for index, method in enumerate(methods):
        earlier_count = sum(other.name == method.name for other in methods[:index])
        labelled[f"{method.name} {earlier_count + 1}" if earlier_count else method.name] = method
    return labelled
