"""What the user asked of the readers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any

from msgspec.structs import replace

from lcreport.base.errors import SettingsError, did_you_mean
from lcreport.core.metrics import same_metric
from lcreport.core.settings import ModelSettings
from lcreport.readers.headings.meaning import FORCED, Heading, heading, key_of

ROLES: dict[str, dict[str, Any]] = {
    "size": {"role": "size"},
    "step": {"role": "step"},
    "param": {"role": "param"},
    "train": {"role": "measure", "split": "train", "stat": "mean"},
    "val": {"role": "measure", "split": "val", "stat": "mean"},
    "train_sd": {"role": "measure", "split": "train", "stat": "sd"},
    "val_sd": {"role": "measure", "split": "val", "stat": "sd"},
    "value": {"role": "measure", "split": None, "stat": "mean"},
    "model": {"role": "model"},
    "segment": {"role": "segment"},
    "fold": {"role": "fold", "name": "fold"},
    "repeat": {"role": "fold", "name": "repeat"},
    "split": {"role": "split"},
    "metric": {"role": "metric"},
    "fit_time": {"role": "fit_time"},
}
_SYNONYMS = {
    "train_size": "size",
    "epoch": "step",
    "iteration": "step",
    "parameter": "param",
    "param_value": "param",
    "training": "train",
    "train_score": "train",
    "validation": "val",
    "val_score": "val",
    "test": "val",
    "train_std": "train_sd",
    "val_std": "val_sd",
    "slice": "segment",
}


@dataclass(frozen=True)
class Request:
    settings: ModelSettings
    searching: bool = False  # in a folder, where most files are no curves
    file_name: str = ""  # of the file being read
    roles: Mapping[str, str] = field(init=False)  # by the key of the column's name

    def __post_init__(self) -> None:
        roles = {key_of(name): _role(given) for given, name in self.settings.column.items()}
        object.__setattr__(self, "roles", MappingProxyType(roles))

    def about(self, file_name: str, *, searching: bool) -> "Request":
        return Request(self.settings, searching, file_name)

    @property
    def metrics(self) -> list[str]:
        """Those that --metric or a target names. They add to what is read, and never take from it."""
        return [*filter(None, [self.settings.metric]), *self.settings.targets]

    def names_column(self, label: str) -> bool:
        return label in self.metrics

    def asks_for(self, label: str, metric: str) -> bool:
        return any(name == label or same_metric(name, metric or label) for name in self.metrics)

    @property
    def promising(self) -> bool:
        """The file's name says that it is a curve."""
        return "curve" in self.file_name.lower()

    @property
    def promises_parameter(self) -> bool:
        return "validationcurve" in key_of(self.file_name)

    def heading(self, name: str) -> Heading:
        """A name's meaning, with --column applied."""
        own = heading(name)
        role = self.roles and self.roles.get(key_of(name))
        if not role:
            return own
        forced = replace(own, rank=FORCED, cadence="", fold=None, eval_set=None, **ROLES[role])
        if forced.role in (own.role, "fold"):
            return forced
        return replace(forced, name={"param": name, "step": name.lower()}.get(role, ""))


def _role(given: str) -> str:
    role = given.strip().lower().replace("-", "_")
    role = _SYNONYMS.get(role, role)
    if role not in ROLES:
        raise SettingsError(
            f"'{given}' is no column role. {did_you_mean(role, ROLES)} The roles: {', '.join(ROLES)}."
        )
    return role
