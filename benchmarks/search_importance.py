"""How often the most important setting is ranked first, against Optuna's default evaluator on the same trials.

    python benchmarks/search_importance.py [--searches 30] [--trials 50] [--seed N]

Each function is searched at random, and lcreport reads the Optuna study. A function's true importances are its
settings' total Sobol indices, estimated from 100,000 points. Optuna's default, PED-ANOVA, asks which settings
matter for reaching the best trials. That is a related question, and its answer can rightly differ.
Its fANOVA evaluator asks the same question as lcreport, and is shown too.
"""

import argparse
import warnings

import numpy as np
import optuna

import lcreport

LEAST_RIGHT = 0.9


def ishigami(x):
    a, b, c = (2 * np.pi * (x[:, :3] - 0.5)).T
    return np.sin(a) + 7 * np.sin(b) ** 2 + 0.02 * c**4 * np.sin(a)


def friedman(x):
    return 5 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]


def sobol_g(x):
    weights = np.array([0, 1, 4.5, 9, 99, 99])
    return np.prod((np.abs(4 * x - 2) + weights) / (1 + weights), axis=1)


def network(x):
    """The best learning rate moves with the batch size, and too high a rate hurts steeply."""
    off = x[:, 0] - 0.5 - 0.2 * x[:, 1]
    return 0.3 + off**2 * np.where(off > 0, 4, 1.5) + 0.15 * (1 - x[:, 2]) ** 2 + 0.2 * (x[:, 3] - 0.3) ** 2


# Each function of points in the unit cube, its settings, the SD of its noise as a share of its own,
# and the settings that are choices among three.
FUNCTIONS = {
    "linear, 4 settings": (lambda x: x @ [3, 2, 1, 0], 4, 0.0, ()),
    "linear, 12 settings, noisy": (lambda x: x[:, :4] @ [3, 2, 1, 1], 12, 0.3, ()),
    "bowl, 5 settings": (lambda x: (x - 0.4) ** 2 @ [5, 3, 1, 0.5, 0], 5, 0.1, ()),
    "interaction, 5 settings": (lambda x: (x[:, 0] - 0.5) * (x[:, 1] + x[:, 2] - 1), 5, 0.1, ()),
    "Ishigami": (ishigami, 3, 0.0, ()),
    "Friedman, 10 settings": (friedman, 10, 0.2, ()),
    "Sobol g, 6 settings": (sobol_g, 6, 0.0, ()),
    "network, 6 settings, noisy": (network, 6, 0.3, ()),
    "a choice matters most": (lambda x: 1.0 * (x[:, 0] == 0.5) + x[:, 1] + x[:, 2] / 2, 4, 0.2, (0, 3)),
    "a choice matters less": (lambda x: 0.4 * (x[:, 0] == 0.5) + x[:, 1] + x[:, 2] / 2, 4, 0.2, (0, 3)),
}


def drawn(rng, count, settings, choices):
    x = rng.random((count, settings))
    x[:, list(choices)] = rng.integers(0, 3, (count, len(choices))) / 2
    return x


def truth(rng, function, settings, choices):
    """The setting with the largest total index (Jansen's estimator), and the SD of the function."""
    base, other = (drawn(rng, 100_000, settings, choices) for _ in range(2))
    values = function(base)
    totals = [
        np.mean((values - function(np.where(np.arange(settings) == at, other, base))) ** 2)
        for at in range(settings)
    ]
    return int(np.argmax(totals)), values.std()


def study_of(rng, x, values, choices):
    """The settings are named and ordered at random, so that no tie falls to the right one."""
    names = [f"x{number}" for number in rng.permutation(x.shape[1])]
    spaces = optuna.distributions
    distributions = {
        name: spaces.CategoricalDistribution(list("abc")) if at in choices else spaces.FloatDistribution(0, 1)
        for at, name in enumerate(names)
    }
    study = optuna.create_study()
    for row, value in zip(x.tolist(), values.tolist(), strict=True):
        params = {names[at]: "abc"[int(2 * cell)] if at in choices else cell for at, cell in enumerate(row)}
        trial = optuna.trial.create_trial(
            params=dict(sorted(params.items())), distributions=distributions, value=value
        )
        study.add_trial(trial)
    return study, names


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--searches", type=int, default=30, help="of each function")
    parser.add_argument("--trials", type=int, default=50)
    parser.add_argument("--seed", type=int)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    rng = np.random.default_rng(options.seed)
    print(f"| Function | lcreport | Optuna {optuna.__version__} | Its fANOVA |\n|---|---:|---:|---:|")
    evaluators = [None, optuna.importance.FanovaImportanceEvaluator(seed=0)]
    shares = []
    for title, (function, settings, noise, choices) in FUNCTIONS.items():
        first, sd = truth(rng, function, settings, choices)
        right = []
        for _ in range(options.searches):
            x = drawn(rng, options.trials, settings, choices)
            study, names = study_of(rng, x, function(x) + rng.normal(0, noise * sd, len(x)), choices)
            ours = lcreport.build(study).models[0].lead_curve.parameters[0].name
            theirs = [optuna.importance.get_param_importances(study, evaluator=one) for one in evaluators]
            right.append(
                [name == names[first] for name in (ours, *(max(one, key=one.get) for one in theirs))]
            )
        shares.append(np.mean(right, axis=0))
        print(f"| {title} | {shares[-1][0]:.0%} | {shares[-1][1]:.0%} | {shares[-1][2]:.0%} |", flush=True)
    ours, theirs, fanova = np.mean(shares, axis=0)
    print(f"| All | {ours:.1%} | {theirs:.1%} | {fanova:.1%} |")
    return ours < max(LEAST_RIGHT, theirs)


if __name__ == "__main__":
    raise SystemExit(int(main()))
