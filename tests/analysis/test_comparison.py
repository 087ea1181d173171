import numpy as np
from support import FIVE, logged, sized

import lcreport


def ranks(report, number=0):
    return [
        (report.models[standing.model].name, standing.rank)
        for standing in report.comparisons[number].standings
    ]


def test_ties_share_a_rank_and_crossovers_are_named():
    report = lcreport.build(FIVE, metric="r2")
    assert [rank for _, rank in ranks(report)] == [1, 1, 3, 3, 5]
    (crossover,) = report.comparisons[0].crossovers
    assert report.models[crossover.overtaker].name == "Linear SVM"
    assert report.models[crossover.overtaken].name == "Logistic regression"
    assert crossover.after < crossover.by


def test_the_lowest_error_leads():
    curves = [sized(np.full(8, level), name=str(level), metric="rmse") for level in (60, 40, 50)]
    assert ranks(lcreport.build(curves)) == [("40", 1), ("50", 2), ("60", 3)]


def test_curves_that_cross_inside_noise_do_not_overtake():
    rising, level = sized(np.linspace(0.795, 0.805, 8), name="a"), sized(np.full(8, 0.8), name="b")
    (comparison,) = lcreport.build([rising, level]).comparisons
    assert comparison.crossovers == ()


def test_only_like_is_compared_with_like():
    curves = [sized(name="a"), sized(name="b", metric="f1"), sized(85, name="c"), logged("flat", name="d")]
    assert lcreport.build([*curves, logged("diverged", name="e")]).comparisons == ()


def run(level, name, start=2.0, count=60, **about):
    loss = level + start * np.exp(-12 * np.arange(count) / 59)
    return lcreport.iteration_curve(None, loss, name=name, **about)


def test_losses_of_unlike_tasks_are_not_ranked():
    report = lcreport.build([run(0.3, "a"), run(0.35, "b"), run(40, "prices", start=300)])
    assert len(report.comparisons) == 1
    assert ranks(report) == [("a", 1), ("b", 2)]


def test_seeds_decide_whether_a_small_difference_is_a_tie():
    def ablation(spread):
        levels = {"a": 0.300, "b": 0.304}
        return [
            run(level + spread * seed, name, seed=seed) for name, level in levels.items() for seed in range(3)
        ]

    assert ranks(lcreport.build(ablation(0.0003))) == [("a", 1), ("b", 2)]
    assert ranks(lcreport.build(ablation(0.01))) == [("a", 1), ("b", 1)]


def test_an_unfinished_run_is_ranked_by_its_forecast():
    slow = 0.3 + 2 * (1 + np.arange(100)) ** -0.5
    young = lcreport.iteration_curve(None, slow[:20], name="young", budget=99)
    done = lcreport.iteration_curve(None, slow + 0.22, name="done")
    assert slow[19] > slow[-1] + 0.22
    assert ranks(lcreport.build([done, young]))[0] == ("young", 1)


def test_one_printed_score_has_one_rank():
    levels = {"best": 0.9, "just tied": 0.89002, "just behind": 0.88998}
    report = lcreport.build([sized(np.full(8, level), sd=1e-5, name=name) for name, level in levels.items()])
    assert [rank for _, rank in ranks(report)] == [1, 1, 1]
