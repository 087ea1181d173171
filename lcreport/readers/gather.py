"""Read inputs into curves."""

import csv
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from lcreport.readers.arrays import size_curve
from lcreport.readers.found import Found, SourceFile
from lcreport.settings import ModelSettings


def read(paths: Sequence[Path], settings: ModelSettings, *, root: Path | None = None) -> Found:
    found = Found()
    for path in [file for p in paths for file in (sorted(p.iterdir()) if p.is_dir() else [p])]:
        data = path.read_bytes()
        found.sources.append(SourceFile(path.name, hashlib.sha256(data).hexdigest(), path, len(data)))
        if path.suffix == ".json":
            curves = read_object(json.loads(data), settings, path.stem).curves
        else:
            models: dict[str, dict[float, list[list[float]]]] = {}
            rows = list(csv.DictReader(data.decode().splitlines()))
            metric = "score" if "val_score" in rows[0] else "error"
            for row in rows:
                sizes = models.setdefault(row.get("model", path.stem), {})
                for side, scores in zip(
                    ("train", "val"), sizes.setdefault(float(row["train_size"]), [[], []]), strict=True
                ):
                    scores.append(float(row[f"{side}_{metric}"]))
            curves = [
                size_curve(
                    list(s), [v[0] for v in s.values()], [v[1] for v in s.values()], name=name, metric=metric
                )
                for name, s in models.items()
            ]
        found.curves += [replace(curve, sources=(path.name,)) for curve in curves]
    return found


def read_object(data: Any, settings: ModelSettings, name: str = "") -> Found:
    about = {
        "name": data.get("model", name),
        "metric": data.get("metric", "score"),
        "target": data.get("target"),
    }
    val = data.get("test_scores", data.get("val_scores"))
    return Found([size_curve(data["train_sizes"], data["train_scores"], val, **about)])
