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
