"""What a card's body is made from, and what it is made of."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from msgspec import Struct

from lcreport.charts.scene import Scene
from lcreport.core.kinds import Reading
from lcreport.core.model import Model
from lcreport.core.results import Mark
from lcreport.pages.tables import DataTable
from lcreport.wording.evidence import ReadBox
from lcreport.wording.numbers import Digits

R = TypeVar("R", bound=Reading)


class CardCurves(NamedTuple, Generic[R]):
    """The curves that share one card."""

    model: Model
    curve: R  # the main one
    others: Sequence[R]  # its segments, or the run's other metrics
    band: str
    before: Sequence[Mark]  # the main curve's outline in the last review
    printed: bool


class Paragraph(Struct, frozen=True):
    label: str
    headline: str
    text: str
    alert: bool = False


class Panel(NamedTuple):
    """A small chart below the main one."""

    scene: Scene
    alt: str


class Body(NamedTuple):
    scene: Scene | None
    digits: Digits
    facts: list[str]
    read: ReadBox
    table: DataTable | None
    paragraphs: Sequence[Paragraph] = ()
    panels: Sequence[Panel] = ()
