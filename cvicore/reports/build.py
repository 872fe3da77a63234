"""From counted labelings to a finished report."""

from dataclasses import replace

import numpy as np

from cvicore._version import __version__
from cvicore.bias.simulation import Progress
from cvicore.bias.truths import concentration, quadratic_entropy
from cvicore.counting import count_codes
from cvicore.errors import InputError
from cvicore.formatting import listed
from cvicore.indices import INDICES
from cvicore.reading.dataset import Cells, Dataset
from cvicore.reports import findings, ranking, verdict
from cvicore.reports.agreement import agreement, copies_among, unscored
from cvicore.reports.assessment import assess, trivial_rivals
from cvicore.reports.intervals import difference_interval
from cvicore.reports.leaning import leaning
from cvicore.reports.model import FORMAT_VERSION, POLICIES, Candidate, Finding, Lead, Policy, Report, Truth
from cvicore.reports.policies import Counted

_NAMED_DESPITE_DOUBT = 0.3
"""A score this high fails the test against chance only on a handful of objects. The verdict then says so."""


def build_report(dataset: Dataset, policy: Policy = "cluster", progress: Progress = lambda _: None) -> Report:
    if policy not in POLICIES:
        raise InputError(
            f"There is no policy {policy!r} for unassigned objects. Choose from: {', '.join(POLICIES)}."
        )
    sizes = dataset.cells(dataset.truth or dataset.candidates[0]).counts
    if sizes.sum() < 2:
        raise InputError("Comparing clusterings takes at least two objects. Give two or more labelled rows.")
    blank = Report(
        FORMAT_VERSION, __version__, verdict="", recommended=None, decided_by=None, findings=[], notes=[], methods="",
        n=int(sizes.sum()), truth=None, unassigned=policy, lead=None, winners={}, winners_after_chance={}, bias={},
        drift=None, rivals={}, agreement=None, candidates={},
    )  # fmt: skip
    if dataset.truth is None:
        report = _among_themselves(blank, dataset, progress)
    else:
        report = _against_truth(blank, dataset, dataset.truth, progress)
    return replace(
        report,
        findings=[*report.findings, *findings.unassigned_findings(report)],
        notes=[*dataset.notes, *_skipped_work(report)],
        methods=verdict.methods(report),
    )


def _among_themselves(report: Report, dataset: Dataset, progress: Progress) -> Report:
    report = replace(
        report,
        agreement=agreement(dataset, report.unassigned, progress),
        candidates={name: unscored(dataset.cells(name), report.unassigned) for name in dataset.candidates},
    )
    assert report.agreement
    names = list(report.candidates)
    same = [
        Finding(
            "agreement",
            f"{names[copy]} is the same clustering as {names[original]}, and counts once in the means.",
        )
        for copy, original in copies_among(report.agreement.matrix).items()
    ]
    caution = (
        "The adjusted Rand index (ARI) is 0 for unrelated clusterings and 1 for identical ones. Central does not "
        "mean right: runs of one method agree with each other, even in their mistakes."
    )
    return replace(
        report, verdict=verdict.verdict(report, False), findings=[Finding("agreement", caution), *same]
    )


def _against_truth(report: Report, dataset: Dataset, truth_name: str, progress: Progress) -> Report:
    sizes = dataset.cells(truth_name).counts
    shares = sizes / report.n
    truth = Truth(
        truth_name,
        len(sizes),
        concentration(shares),
        quadratic_entropy(shares),
        int(sizes.min()),
        int(sizes.max()),
    )

    def counted(name: str) -> Counted:
        return Counted(dataset.cells(truth_name, name), report.unassigned)

    candidates: dict[str, Candidate] = {}
    for name in dataset.candidates:
        candidates[name] = assess(counted(name))
        progress(len(candidates) / (len(dataset.candidates) + 1))

    decider = ranking.deciding_index(truth)
    if any(each.n > 1 and each.scores[decider] is None for each in candidates.values()):
        decider = ranking.ARI  # AMI was too slow for this table.
    first, *others = ranking.ranked(candidates, decider)
    winner, top = counted(first), candidates[first].score(decider)
    sure = ranking.beats_chance(winner, candidates[first], decider, len(candidates))
    recommended = first if sure or top >= _NAMED_DESPITE_DOUBT else None
    # Exports often hold one run twice. The lead that matters is over the next one that differs.
    tied = ranking.winners(candidates, decider)
    copies = [
        name for name in others if name in tied and _same_clustering(dataset.cells(truth_name, first, name))
    ]
    second, lead = next((name for name in others if name not in copies), None), None
    if recommended and second:
        both, difference = dataset.cells(truth_name, first, second), top - candidates[second].score(decider)
        interval = difference_interval(both, winner, counted(second), INDICES[decider], difference)
        lead = Lead(first, second, difference, interval.low, interval.high) if interval else None

    bias, drift = leaning(sizes, (each.clusters for each in candidates.values()))
    report = replace(
        report,
        truth=truth,
        candidates=candidates,
        decided_by=decider,
        recommended=recommended,
        lead=lead,
        winners={key: ranking.winners(candidates, key) for key in INDICES},
        winners_after_chance={key: ranking.winners_after_chance(candidates, key) for key in INDICES},
        bias=bias,
        drift=drift,
        rivals=trivial_rivals(sizes),
    )
    found = [
        *verdict.verdict_findings(report, truth, decider),
        *([Finding("verdict", f"{listed([first, *copies])} are the same clustering.")] if copies else []),
        *findings.bias_findings(report, truth),
        *findings.rival_findings(report),
    ]
    return replace(report, verdict=verdict.verdict(report, sure), findings=found)


def _same_clustering(cells: Cells) -> bool:
    """Whether the last two columns differ only in the names of their labels."""
    first, second = (column.codes for column in cells.columns[-2:])
    return bool(
        np.array_equal(first < 0, second < 0)
        and count_codes(first + np.int64(1), second + np.int64(1)).identical
    )


def _skipped_work(report: Report) -> list[str]:
    notes = []
    for what, gaps_of in (
        ("Scores", lambda each: each.score_gaps),
        ("Chance levels", lambda each: each.chance_gaps),
    ):
        skipped: dict[tuple[str, str], list[str]] = {}
        for name, candidate in report.candidates.items():
            gaps = {key: gap for key, gap in gaps_of(candidate).items() if gap.kind == "not computed"}
            if gaps:
                symbols = listed([INDICES[key].symbol for key in gaps])
                skipped.setdefault((symbols, next(iter(gaps.values())).reason), []).append(name)
        notes += [
            f"{what} for {symbols} were not computed for {listed(names)}: {reason}."
            for (symbols, reason), names in skipped.items()
        ]
    return notes
