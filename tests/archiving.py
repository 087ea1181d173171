"""Weekly reviews in an archive, for the tests of the baseline and of the site."""

import datetime
from pathlib import Path

from support import DATE, sized

import lcreport


def week(number):
    return str(datetime.date.fromisoformat(DATE) + datetime.timedelta(weeks=number))


def archived(number, *curves, file=None, **settings):
    """Archive a week's review against the earlier ones. A number stands for the model Churn at that level."""
    Path("archive").mkdir(exist_ok=True)
    inputs = [sized(curve, name="Churn") if isinstance(curve, float) else curve for curve in curves]
    report = lcreport.build(inputs, **{"date": week(number), "baseline": "archive"} | settings)
    report.write(Path("archive", file or f"{settings.get('series', '')}{week(number)}.json"))
    return report
