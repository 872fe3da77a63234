"""A study's numbers as data frames."""

import math

import pandas as pd

from cvicore.evaluation.studies.settings import mean, over_runs, spread
from cvicore.evaluation.studies.standings import entrants_are_settings, picks, ranking
from cvicore.reports.studies.record import StudyRecord, sheets_of


def rank_frame(study: StudyRecord) -> pd.DataFrame:
    entrants = ranking(sheets_of(study), study.decided_by, False)[0] if study.decided_by else []
    return pd.DataFrame(
        [(each.mean_rank, each.mean_score) for each in entrants],
        pd.Index([each.name for each in entrants], name="method"),
        ["mean_rank", "mean_score"],
        float,
    )


def score_frame(study: StudyRecord) -> pd.DataFrame:
    rows = [
        (
            title,
            truth.name,
            place.method,
            place.setting,
            place.run,
            key,
            numbers[name, key, "value"],
            numbers[name, key, "chance"],
        )
        for title, data in study.datasets.items()
        for truth, numbers in zip(data.truths, data.numbers, strict=True)
        for name, place in numbers.places.items()
        for key in study.indices
    ]
    frame = pd.DataFrame(
        rows, columns=["dataset", "truth", "method", "setting", "run", "index", "value", "chance"]
    )
    return frame.astype({"value": float, "chance": float})


def setting_frame(study: StudyRecord) -> pd.DataFrame:
    rows = []
    for title, data in study.datasets.items():
        for truth, numbers in zip(data.truths, data.numbers, strict=True) if data.truths else [(None, None)]:
            for setting, runs in data.settings.items():
                row = [
                    title,
                    truth.name if truth else "",
                    *setting,
                    len(runs),
                    data.clusters(setting),
                    data.stability(setting),
                ]
                values = (
                    [over_runs(numbers, runs, key) for key in study.indices] if numbers is not None else []
                )
                rows.append([*row, *(summary(own) for own in values for summary in (mean, spread))])
    scores = [name for key in study.indices for name in (key, f"{key}_sd")]
    return pd.DataFrame(
        rows, columns=["dataset", "truth", "method", "setting", "runs", "clusters", "stability", *scores]
    )


def wide_frame(study: StudyRecord) -> pd.DataFrame:
    """With several data sets, the deciding index of each entrant on each."""
    if study.decided_by is None or len(study.datasets) == 1:
        return setting_frame(study)
    sheets, names = sheets_of(study), [each.name for each in study.standings[0].entrants]
    found = {
        title: picks(numbers, study.decided_by, entrants_are_settings(sheets))
        for title, numbers in sheets.items()
    }
    rows = [
        [title, *(own[name].score if name in own else math.nan for name in names)]
        for title, own in found.items()
    ]
    return pd.DataFrame(rows, columns=["dataset", *names])
