"""How each role is drawn. Every line has its own dash pattern, so nothing rests on colour alone."""

from typing import NamedTuple

LIGHT = {
    "paper": "#ffffff",
    "wash": "#f4f5f7",
    "rule": "#dde0e5",
    "ink": "#1a2230",
    "muted": "#566070",
    "train": "#6b7280",
    "val": "#1459a6",
    "accent": "#b03a0c",
    "green": "#1b7a5a",
    "purple": "#7d45a8",
    "ochre": "#946a00",
    "teal": "#0e7c8c",
    "rose": "#b0336f",
}
DARK = {
    "paper": "#14181f",
    "wash": "#1e242d",
    "rule": "#343c48",
    "ink": "#e8ebf0",
    "muted": "#a3adbb",
    "train": "#9aa3b0",
    "val": "#74b2f7",
    "accent": "#ff9d6e",
    "green": "#5fcfa5",
    "purple": "#c9a0ee",
    "ochre": "#e2b64e",
    "teal": "#5cc8d8",
    "rose": "#f291c0",
}
TEXT_CONTRAST = 4.5


class Pen(NamedTuple):
    stroke: str | None = None
    width: float = 1
    dash: str | None = None
    fill: str | None = None
    fill_opacity: float | None = None
    stroke_opacity: float | None = None
    cap: str | None = None  # a dot is a line of no length with round ends


# In drawing order.
PENS = {
    "zone": Pen(fill="wash"),
    "grid": Pen("rule", 0.7),
    "axis": Pen("muted", 0.8),
    "train-band": Pen("train", 0.6, fill="train", fill_opacity=0.14, stroke_opacity=0.5),
    "val-band": Pen("val", 0.6, fill="val", fill_opacity=0.16, stroke_opacity=0.5),
    **{
        f"rank-{place}-band": Pen(fill=colour, fill_opacity=0.14)
        for place, colour in enumerate(("val", "green", "purple", "ochre", "teal", "rose"), 1)
    },
    "train-raw": Pen("train", 0.7, stroke_opacity=0.45),
    "val-raw": Pen("val", 0.7, stroke_opacity=0.45),
    "field": Pen("train", 0.6, stroke_opacity=0.55),
    "before": Pen("train", 1, "14 2.5"),
    "event": Pen("muted", 1, "2 3"),
    "guide": Pen("ink", 0.6, stroke_opacity=0.55),
    "target": Pen("ink", 1.1, "10 3 2 3"),
    "train-bar": Pen("train", 1.2),
    "val-bar": Pen("val", 1.2),
    "train": Pen("train", 1.7, "5.5 3"),
    "val": Pen("val", 2),
    "broken": Pen("accent", 1.4, "8 2.5 2 2.5"),
    "small-train": Pen("train", 1.1, "3.5 2"),
    "small-val": Pen("val", 1.4),
    "small-rate": Pen("ink", 1.1),
    "forecast": Pen("val", 1.9, "0.1 4.2", cap="round"),
    "rank-6": Pen("rose", 1.7, "7 2 1.5 2 1.5 2"),
    "rank-5": Pen("teal", 1.8, "13 4"),
    "rank-4": Pen("ochre", 1.8, "8 2.5 2 2.5"),
    "rank-3": Pen("purple", 2, "2 2.5"),
    "rank-2": Pen("green", 1.8, "6 3"),
    "rank-1": Pen("val", 2),
    "train-dot": Pen("train", 4.6, cap="round"),
    "train-square": Pen("train", 5, cap="square"),
    "val-dot": Pen("val", 5.2, cap="round"),
    "hollow": Pen("val", 1.3, fill="paper"),
    "ring": Pen("ink", 1.3),
    "bracket": Pen("ink", 1.1),
    "caret": Pen(fill="ink"),
    "backing": Pen(fill="paper", fill_opacity=0.85),
}
INKS = {"tick": "muted", "note": "ink"}


def colours(accent: str | None, *, dark: bool = False) -> dict[str, str]:
    theme = DARK if dark else LIGHT
    return theme if accent is None else theme | {"accent": _legible(accent, theme)}


def contrast(one: str, other: str) -> float:
    """The WCAG 2 contrast ratio."""
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _legible(colour: str, theme: dict[str, str]) -> str:
    """A team's colour, moved towards the ink just far enough to be read as text."""
    pairs = list(zip(bytes.fromhex(colour[1:]), bytes.fromhex(theme["ink"][1:]), strict=True))
    mixes = (
        "#" + bytes(round(own + (ink - own) * part / 20) for own, ink in pairs).hex() for part in range(21)
    )
    return next(mix for mix in mixes if contrast(mix, theme["wash"]) >= TEXT_CONTRAST)


def _luminance(colour: str) -> float:
    channels = (byte / 255 for byte in bytes.fromhex(colour[1:]))
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
