"""The settings that every recipe has. A recipe adds one section for each stage that it trains."""

import re
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
)

from masktween.errors import InputError

Overrides = dict[str, Any]  # nested like the settings
MODEL_NAME = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$"
Precision = Literal["auto", "fp32", "bf16", "fp16"]
_MAX_PROBLEMS = 5
_Bytes = Annotated[str, Field(pattern=r"^[1-9][0-9]*[MG]i$")]


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, strict=True, extra="forbid", allow_inf_nan=False, defer_build=True
    )


class Schedule(Section):
    """How one stage trains."""

    epochs: PositiveInt
    epoch_samples: PositiveInt | None = None  # shorter epochs than the whole of train
    patience: PositiveInt  # epochs without a better held-out loss before stopping
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    halve_every: PositiveInt  # epochs
    mirror: bool = True


class TaskSettings(Section):
    # Unset: every class of the data, but of KITTI MOTS only its cars.
    categories: Annotated[list[str], Field(min_length=1)] | None = None


class TrainingSettings(Section):
    processes: Annotated[int, Field(ge=1, le=64)] | None = None  # unset: one a GPU
    precision: Precision = "auto"  # mixed on a GPU
    checkpoints: Annotated[str, Field(pattern="^(s3://[^@/]+(/|$)|/)")] | None = None


class EvaluationSettings(Section):
    every: Annotated[int, Field(ge=2)] = 2  # one labelled frame in this many stays a keyframe


class GateSettings(Section):
    confidence: Annotated[float, Field(gt=0.5, lt=1)] = 0.95
    min_units: Annotated[int, Field(ge=2)] = 20
    slice_tolerance: NonNegativeFloat = 1.0  # points of (J + F) / 2
    latency_budget: PositiveFloat = 2.0  # times the champion's


class RegistrySettings(Section):
    name: Annotated[str, Field(pattern=MODEL_NAME)] = "masktween-refiner"


class ClusterSettings(Section):
    image: Annotated[str, Field(min_length=1)] = "masktween:0.1.0"
    gpu_image: Annotated[str, Field(min_length=1)] | None = None  # unset: `image`
    tracking_uri: str = "http://mlflow.mlflow.svc.cluster.local:5000"
    accelerator: str = "nvidia.com/gpu"
    gpus: Annotated[int, Field(ge=0, le=64)] = 1
    node_label: str = "masktween/pool"
    node_pool: str = "gpu"
    taint: str = "nvidia.com/gpu"
    cpus: PositiveInt = 2
    memory: _Bytes = "8Gi"
    training_cpus: PositiveInt = 6
    training_memory: _Bytes = "24Gi"
    shared_memory: _Bytes = "2Gi"  # through which the loaders hand over their batches
    retries: NonNegativeInt = 2
    service_account: str = "masktween-pipeline"
    secret: str = "masktween-credentials"  # need not exist where the pod's identity is enough
    s3_endpoint: str | None = None
    tracking_ui: str = "http://localhost:5000"  # MLflow, as a browser reaches it
    artifacts: Annotated[str, Field(pattern="^s3://[^@]+$")] | None = None  # unset: Kubeflow's own

    @field_validator("tracking_uri", "tracking_ui", "s3_endpoint")
    @classmethod
    def _holds_no_secret(cls, uri: str | None) -> str | None:
        if uri is None:
            return None
        parts = urlsplit(uri)
        if parts.scheme not in ("http", "https") or "@" in parts.netloc or parts.query:
            raise ValueError(
                "must be an http(s) address with no credentials; it is written to a file"
            )
        return uri


class Settings(Section):
    recipe: str
    size: str | None = None  # of one of a paper's variants: small runs t5 as `thesis-small` does
    seed: Annotated[NonNegativeInt, Field(lt=2**32)] = 0
    promote: bool | None = None  # unset: on the work folder's own registry, not on a shared one
    fresh: bool = False  # run every step again, and register the result as a new version
    task: TaskSettings = TaskSettings()
    training: TrainingSettings = TrainingSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    gate: GateSettings = GateSettings()
    registry: RegistrySettings = RegistrySettings()
    cluster: ClusterSettings = ClusterSettings()

    def decisive(self) -> Overrides:
        """Those that can change the model or its verdict, as against where the work is done."""
        chosen = self.model_dump(exclude={"promote", "fresh", "registry", "cluster"})
        del chosen["training"]["checkpoints"]
        return chosen


def merged(base: Overrides, changes: Overrides) -> Overrides:
    result = dict(base)
    for key, value in changes.items():
        both_nest = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both_nest else value
    return result


def flattened(nested: Overrides, prefix: str = "") -> dict[str, Any]:
    """
    >>> flattened({"gate": {"min_units": 20}, "seed": 0})
    {'gate.min_units': 20, 'seed': 0}
    """
    flat = {}
    for key, value in nested.items():
        name = f"{prefix}{key}"
        flat.update(flattened(value, f"{name}.") if isinstance(value, dict) else {name: value})
    return flat


def nested(key: str, value: Any) -> Overrides:
    """
    >>> nested("gate.min_units", 20)
    {'gate': {'min_units': 20}}
    """
    name, dot, rest = key.partition(".")
    return {name: nested(rest, value) if dot else value}


class _Loader(yaml.SafeLoader):
    """YAML 1.1 would read 1e-4 as text."""


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?[0-9.]*[0-9][eE][-+]?[0-9]+$"), None
)


def parse_yaml(text: str, where: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{where}: not valid YAML: {' '.join(str(error).split())}") from error


def parse_assignments(assignments: list[str]) -> Overrides:
    """
    >>> parse_assignments(["backbone.learning_rate=1e-4", "promote=true"])
    {'backbone': {'learning_rate': 0.0001}, 'promote': True}
    """
    overrides: Overrides = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment}: expected KEY=VALUE")
        overrides = merged(overrides, nested(key.strip(), parse_yaml(text, f"--set {key}")))
    return overrides


def explained(error: ValidationError) -> str:
    """Pydantic's findings on one line, without the values, which may be secret."""
    return "; ".join(
        f"{'.'.join(map(str, problem['loc'])) or 'content'}: "
        + ("unknown setting" if problem["type"] == "extra_forbidden" else problem["msg"])
        for problem in error.errors()[:_MAX_PROBLEMS]
    )
