"""Hold each model against the rival that it is meant to beat."""

from collections.abc import Sequence

from msgspec.structs import replace

from lcreport.analysis.kinds import difference, level_of
from lcreport.analysis.model.changes import status_of
from lcreport.core.model import Model, Versus
from lcreport.core.names import plain_name
from lcreport.core.results import BROKEN_VERDICTS


def with_rivals(models: Sequence[Model]) -> list[Model]:
    """A model whose rival is not among them gets no result."""
    by_name = {plain_name(name): model for model in models for name in model.formerly}
    by_name |= {plain_name(model.name): model for model in models}
    rivals = [by_name.get(plain_name(model.rival)) if model.rival else None for model in models]
    return [
        replace(model, versus=_versus(model, rival))
        if rival and rival is not model and model.curves
        else model
        for model, rival in zip(models, rivals, strict=True)
    ]


def _versus(model: Model, rival: Model) -> Versus:
    sigma = model.rules.sigma
    for position in sorted(range(len(model.curves)), key=lambda position: position != model.lead):
        mine = model.curves[position]
        for theirs in rival.curves:
            if mine.scale != theirs.scale:
                continue
            if mine.verdict in BROKEN_VERDICTS or theirs.verdict in BROKEN_VERDICTS:
                continue
            level, other = level_of(mine, sigma), level_of(theirs, sigma)
            if level and other and (apart := difference(mine, level, other, sigma)):
                return Versus(
                    name=rival.name,
                    status=status_of(mine, apart),
                    value=apart.value,
                    noise=apart.noise,
                    firm=not apart.clear or (apart.firm and not mine.direction_is_guessed),
                    curve=position,
                )
    return Versus(name=rival.name, status="incomparable")
