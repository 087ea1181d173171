"""Refit the forecasts' networks, and write their weights into the package.

usage: python benchmarks/fit_forecast.py DATA [--only size|run]

DATA is the folder of training runs and scaling curves that docs/forecast.md describes. LCDB is read from
the lcdb package. Every draw is seeded.
"""

import argparse
from pathlib import Path

import forecast_run_examples
import forecast_size_examples
import numpy as np
from forecast_training import fit

from lcreport.analysis.forecast.ensemble import weights_file

FORECASTS = {"size": forecast_size_examples, "run": forecast_run_examples}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=FORECASTS)
    options = parser.parse_args()
    for kind in [options.only] if options.only else FORECASTS:
        examples = FORECASTS[kind].make_examples(options.data)
        model = fit(examples, FORECASTS[kind].RECIPE)
        arrays = [array for layer in zip(model.weights, model.biases, strict=True) for array in layer]
        np.savez(weights_file(kind), *(array.astype(np.float16) for array in arrays))
        print(
            f"{kind}: fitted {sum(array.size for array in arrays):,} weights on {len(examples.weights):,} views."
        )


if __name__ == "__main__":
    main()
