"""Follow each model through the reviews of its series, under all its names."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from lcreport.core.model import Model
from lcreport.core.names import plain_name
from lcreport.outputs.files import safe_name
from lcreport.outputs.site.editions import Edition


class History(Struct, eq=False):
    places: dict[Edition, int]  # its position in each review that has it, oldest first
    folder: str = ""

    @property
    def latest(self) -> Edition:
        return next(reversed(self.places))

    @property
    def name(self) -> str:
        return self.model_in(self.latest).name

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(self.model_in(edition).name for edition in self.places))

    def model_in(self, edition: Edition) -> Model:
        return edition.report.models[self.places[edition]]


class Series(Struct, eq=False):
    editions: list[Edition]  # oldest first
    reviews: list[Edition]  # those that are current
    histories: list[History]

    @property
    def name(self) -> str:
        report = self.editions[-1].report
        return report.series or report.title

    @property
    def anchor(self) -> str:
        """Its place on the front page."""
        return safe_name(self.editions[-1].series or "no series")


def series_of(editions: Sequence[Edition]) -> list[Series]:
    """In order of name."""
    every = []
    for key in sorted({edition.series for edition in editions}):
        own = [edition for edition in editions if edition.series == key]
        current = [edition for edition in own if edition.standing == "current"]
        every.append(Series(own, current, _histories(current)))
    bearers = bearers_of_names(every)
    for series in every:
        for history in series.histories:
            is_shared = len(bearers[history.name]) > 1
            history.folder = model_folder(history.name, history.latest.series if is_shared else None)
    return every


def bearers_of_names(every: Sequence[Series]) -> dict[str, list[History]]:
    bearers = defaultdict(list)
    for series in every:
        for history in series.histories:
            for name in history.names:
                bearers[name].append(history)
    return bearers


def model_folder(name: str, series: str | None = None) -> str:
    """The series is part of the address only where the name alone is not enough."""
    return "models/" + safe_name(name if series is None else f"{series}\n{name}")


def _histories(reviews: Sequence[Edition]) -> list[History]:
    histories: list[History] = []
    for review in reviews:
        free = {history.name: history for history in histories}
        models = review.report.models
        # The exact name comes first, since one review may hold both "Ridge" and "ridge".
        claimed = [free.pop(model.name, None) for model in models]
        for index, (model, history) in enumerate(zip(models, claimed, strict=True)):
            if history is None:
                histories.append(history := History({}))
            names = {plain_name(name) for name in (model.name, *model.formerly)}
            for name, other in list(free.items()):
                if plain_name(name) in names and history.places.keys().isdisjoint(other.places):
                    places = (history.places | other.places).items()
                    history.places = dict(sorted(places, key=lambda place: place[0].report.date))
                    histories.remove(free.pop(name))
            history.places[review] = index
    return histories
