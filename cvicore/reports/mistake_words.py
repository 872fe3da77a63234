"""What is said of the winner's mistakes. The tab of mistakes has the rest."""

from dataclasses import replace

from cvicore.evaluation.datasets import CountedDataset
from cvicore.evaluation.mistakes import Confusion, confusions
from cvicore.evaluation.sweeps import usual_mistakes
from cvicore.formatting import counted, listed, number, quoted
from cvicore.reports.document import Finding, sentences


def about_mistakes(data: CountedDataset, name: str, runs: list[str]) -> Finding:
    if not data.kind.splits_and_merges:
        return _worst_match(data, runs[0])
    if len(runs) == 1:
        return _costliest(data, name, runs[0])
    return _in_most_runs(data, name, runs)


def _worst_match(data: CountedDataset, run: str) -> Finding:
    mistakes = data.mistakes(run)
    overlap = f"{run} puts {counted(data.runs[run].in_several, 'object')} in several clusters."
    if mistakes is None:
        return Finding("verdict", overlap, code="no-match")
    worst = mistakes.matches[0]
    if not worst.parts:
        return Finding(
            "verdict", f"{overlap} No cluster holds any of the class “{worst.label}”.", code="no-match"
        )
    cluster, f1 = worst.parts[0]
    if f1 == 1:
        return Finding("verdict", f"{overlap} It finds every class exactly.", code="no-mistake")
    text = f"{overlap} It fits the class “{worst.label}” worst: its best cluster, “{cluster}”, has F1 {number(f1)}."
    return Finding("verdict", text, code="worst-match")


def _costliest(data: CountedDataset, name: str, run: str) -> Finding:
    scored = data.counted_scores[0].counted[run]
    unassigned = f"leaves {counted(scored.unassigned, 'object')} unassigned" if scored.unassigned else ""
    assigned = replace(scored, policy="drop").table
    if assigned is None or assigned.identical:
        text = (
            f"{name} {unassigned}, and is right on the rest."
            if unassigned
            else f"{name} matches the truth exactly."
        )
        return Finding("verdict", text, code="no-mistake")
    found = confusions(scored.blanked)
    if found:
        text, code = (
            f"The worst mistake of {name} is that it {_what_it_does(found[0])}.",
            f"mistake-{found[0].kind}",
        )
    else:
        text, code = (
            f"{name} sets a few objects apart, but neither merges nor splits a class.",
            "mistake-small",
        )
    return Finding("verdict", sentences(text, unassigned and f"It {unassigned}."), code=code)


def _what_it_does(confusion: Confusion) -> str:
    """No cluster is named, since one may well have the name of a class."""
    kind, classes, clusters, objects = confusion
    cost = counted(objects, "object")
    if kind == "merge":
        return f"merges the classes {quoted(classes, 4)} ({cost})"
    if kind == "split":
        return f"splits the class {quoted(classes)} into {counted(len(clusters), 'part')} ({cost})"
    return f"groups {cost} of the class {quoted(classes[1:])} with the class {quoted(classes[:1])}"


def _in_most_runs(data: CountedDataset, name: str, runs: list[str]) -> Finding:
    usual = usual_mistakes(data.counted_scores[0].counted, runs)
    faults = [f"merges the classes {quoted(classes, 4)}" for classes in usual.merged[:2]]
    if len(usual.merged) > 2:
        faults.append(f"makes {counted(len(usual.merged) - 2, 'more merge')}")
    for verb, classes in (("splits", usual.split), ("leaves out", usual.unassigned)):
        if classes:
            faults.append(f"{verb} {counted(len(classes), 'class')} ({quoted(classes, 4)})")
    among = ""
    if usual.looked_at < data.truths[0].clusters:
        among = f" among the {usual.looked_at} largest classes"
    if faults:
        return Finding("verdict", f"In most runs, {name} {listed(faults)}{among}.", code="usual-mistakes")
    if usual.recovers_all:
        return Finding(
            "verdict", f"In most runs, {name} neither merges nor splits a class{among}.", code="no-mistake"
        )
    return Finding(
        "verdict", f"The mistakes of {name} differ from run to run{among}.", code="varying-mistakes"
    )
