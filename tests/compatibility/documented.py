"""What the manual of d693c87 shows to a program. release-d693c87.json holds what `snapshot` gave in that release.

It uses public names only, so that it runs in either release. Words are left out, and so is what a seed draws.
Mappings are used wherever a later release may add something.
"""

import csv
import inspect
import io
import json
import math
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from click.testing import CliRunner

import cvicore
from cvicore.cli import main
from tests.compatibility.observations import EXAMPLES, RUNS, SHUFFLED, commands, parameters

SHEET = Path(__file__).with_name("sheet-d693c87.csv")
WORDS = (
    "verdict",
    "findings",
    "notes",
    "doubts",
    "methods",
    "reading",
    "reason",
    "cvicore_version",
    "sample",
)
LEVELS = ("chance", "winners_after_chance", "bias", "drift")
# These have exact chance levels under every model. Most others are simulated under some.
EXACT = ("adjusted_rand", "rand", "mutual_information", "omega")
ATTRIBUTES = {
    "Report": "verdict recommended contenders doubts findings notes methods scores chance chance_model winners "
    "winners_after_chance bias drift n truth lead agreement candidates rivals decided_by unassigned "
    "format_version cvicore_version objects iter_objects",
    "Study": "verdict recommended contenders doubts scores settings ranking standings datasets by_index indices "
    "pick decided_by objects",
    "Change": "verdict doubts objects clusters counts scores",
}
EXPORTS = "figure figures from_json to_json to_csv to_html to_latex"
INDEX_FIELDS = "key symbol name family larger_is_better bounds latex citation advice"


def plain(value):
    """As JSON holds it. A frame becomes its columns."""
    if isinstance(value, pd.DataFrame):
        return {str(name): plain(column.tolist()) for name, column in value.items()}
    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(each) for each in value]
    if isinstance(value, np.generic):
        return plain(value.item())
    if pd.isna(value):
        return None
    if isinstance(value, float):
        return float(f"{value:.12g}") if math.isfinite(value) else str(value)
    return value if isinstance(value, int) else str(value)


def without_words(content, exact=None):
    """A field of words only has to be there."""
    if isinstance(content, list):
        return [without_words(each, exact) for each in content]
    if not isinstance(content, dict):
        return content
    found = {}
    for key, value in content.items():
        if key in WORDS:
            found[key] = "present"
        elif key in LEVELS and isinstance(value, dict):
            found[key] = without_simulated(value, exact)
        else:
            found[key] = without_words(value, exact)
    return found


def without_simulated(levels, exact):
    found = {}
    for key, value in levels.items():
        try:
            index = cvicore.INDICES[key]
        except (KeyError, cvicore.InputError):
            found[key] = without_simulated(value, exact) if isinstance(value, dict) else value
            continue
        is_simulated = index.family in SHUFFLED or "reduced" in key
        if key in exact if exact else not is_simulated:
            found[key] = value
    return found


def present(value, names):
    return {name: True for name in names.split() if hasattr(value, name)}


def csv_columns(text):
    return dict.fromkeys(next(csv.reader(io.StringIO(text))), True)


def of_result(result, exact=None):
    kind = type(result).__name__
    return {
        "attributes": present(result, f"{ATTRIBUTES[kind]} {EXPORTS}"),
        "figures": dict.fromkeys(result.figures, True),
        "json": without_words(json.loads(result.to_json()), exact),
        "csv": csv_columns(result.to_csv()),
        "wide csv": csv_columns(result.to_csv(wide=True)),
    }


def with_groups():
    table = pd.read_csv(EXAMPLES / "digits.csv")
    return table.assign(donor=[f"D{row % 8}" for row in range(len(table))])


def report(source, exact=None, **options):
    result = cvicore.compare(with_groups() if source == "groups" else EXAMPLES / source, **options)
    return of_result(result, exact) | {
        "recommended": result.recommended,
        "contenders": result.contenders,
        "winners": result.winners,
        "scores": result.scores.to_dict(),
        "chance": without_simulated(result.chance.to_dict(), exact),
        "calibration": {
            name: candidate.calibration.verdict
            for name, candidate in result.candidates.items()
            if candidate.calibration
        },
        "objects": result.objects().head(12),
    }


def study(source, **options):
    result = cvicore.study(with_groups() if source == "groups" else EXAMPLES / source, **options)
    found = of_result(result)
    # Every run of every data set would take a megabyte. The standings depend on all of them.
    found["json"]["datasets"] = dict(list(found["json"]["datasets"].items())[:1])
    return found | {
        "recommended": result.recommended,
        "contenders": result.contenders,
        "ranking": result.ranking.reset_index(),
        "settings": result.settings.head(12),
        "scores": result.scores.query("index == 'adjusted_rand'").head(12),
        "objects": result.objects().head(12),
    }


def picked(pick):
    result = cvicore.study(EXAMPLES / "benchmark", pick=pick, indices=["ARI"])
    return {
        "recommended": result.recommended,
        "contenders": result.contenders,
        "ranking": result.ranking.reset_index(),
    }


def change():
    result = cvicore.diff(EXAMPLES / "versions" / "old.csv", EXAMPLES / "versions" / "new.csv")
    return of_result(result) | {
        "counts": result.counts,
        "scores": result.scores,
        "clusters": result.clusters,
        "objects": result.objects.head(40),
        "statuses": result.objects["status"].value_counts().to_dict(),
    }


def estimated(table, *flags):
    """What the command writes for a table that has no truth, or a part of one."""

    def run(*more):
        done = CliRunner().invoke(main, ["estimate", str(path), *map(str, flags), *more])
        assert done.exit_code == 0, done.output
        return done.stdout

    with TemporaryDirectory() as folder:
        path = Path(folder) / "runs.csv"
        table.to_csv(path, index=False)
        return {
            "json": without_words(json.loads(run("--format", "json"))),
            "csv": csv_columns(run("--format", "csv")),
        }


def estimates_by_command():
    digits = pd.read_csv(EXAMPLES / "digits.csv")
    runs = digits[["id", *RUNS]]
    points = runs.assign(checked=digits["truth"].astype("Int64").where(digits.index % 7 == 0))
    listings = pd.read_csv(EXAMPLES / "listings.csv")
    entity = listings.pop("matcher_c")
    entities = listings.drop(columns="listing").assign(
        checked=entity.map("e{}".format).where(entity % 5 == 0)
    )
    return {
        "pairs": estimated(runs, "--answers", SHEET),
        "points": estimated(points, "--truth", "checked", "--design", "points"),
        "entities": estimated(entities, "--truth", "checked", "--weights", "uniform"),
    }


def estimates_in_python():
    def ends(estimates):
        return {
            key: {"value": each.value, "low": each.low, "high": each.high, **present(each, "notes")}
            for key, each in estimates.items()
        }

    digits = pd.read_csv(EXAMPLES / "digits.csv")
    truth = digits["truth"].to_numpy()
    ward = digits["ward_10"].to_numpy()
    kmeans = digits["kmeans_10"].to_numpy()
    rows = np.arange(0, len(truth), 7)
    entity = np.arange(10_000) // 2
    resolved = np.where(entity % 23 == 0, entity, np.nan)
    sample = cvicore.sample_pairs([ward, kmeans], 100, rng=0)
    same = truth[sample.first] == truth[sample.second]
    consensus = cvicore.estimate_consensus(digits[["ward_10", "kmeans_10", "kmeans_16"]])
    return {
        "points": ends(cvicore.estimate_from_points(rows, truth[rows], ward)),
        "difference": ends(cvicore.difference_from_points(rows, truth[rows], ward, kmeans)),
        "entities": ends(cvicore.estimate_from_entities(resolved, np.arange(10_000) // 4)),
        "pairs": dict.fromkeys(cvicore.estimate_from_pairs(sample, same, ward), True),
        "difference of pairs": dict.fromkeys(cvicore.difference_from_pairs(sample, same, ward, kmeans), True),
        "consensus": {name: getattr(consensus, name) for name in ("similarity", "low", "high", "central")},
    }


def scores():
    digits = pd.read_csv(EXAMPLES / "digits.csv")
    truth = digits["truth"]
    ward = digits["ward_10"]
    shares = [[0.9, 0.1], [0.8, 0.2], [0.6, 0.4], [0.4, 0.6], [0.1, 0.9], [0.0, 1.0]]
    classes = [{0, 1, 2, 3, 4}, {3, 4, 5, 6}, {6, 7, 8, 9}]
    return {
        **{
            chance: cvicore.score(truth, ward, chance=chance)
            for chance in ("shuffle", "same_count", "any_partition")
        },
        "other names": cvicore.score(truth, ward, ["precision", "recall", "f1", "ari"]),
        "metric": cvicore.metric("pair_sets_index")(truth, ward),
        "overlapping": cvicore.score(classes, [{0, 1, 2, 3}, {2, 3, 4, 5, 6}, {7, 8}]),
        "soft": cvicore.score(list("aaabbb"), shares, ["ARI", "soft_adjusted_rand", "pair_brier"]),
    }


def theory():
    skewed = [0.8, 0.05, 0.05, 0.05, 0.05]
    names = ("RI", "ARI", "JI", "NMI", "VI")
    return {
        "curves": {name: cvicore.expected_curve(name, skewed, [2, 5, 15]) for name in names},
        "bias": {name: cvicore.predict_bias(name, skewed) for name in names},
        "leans": {str(each): True for each in cvicore.Bias},
        "simulated": present(cvicore.simulate_curve("RI", skewed, [2, 5], rng=0), "mean low high"),
        "p_star": [cvicore.p_star(classes) for classes in (2, 3, 5, 10)],
        "entropy": cvicore.havrda_charvat_entropy(skewed, 2),
        "vi_beta": cvicore.vi_beta(list("aaabbb"), list("xxyyzz"), 2),
    }


def indices():
    others = "omega overlapping_nmi overlapping_nmi_lfk best_match_f1 soft_adjusted_rand pair_brier"
    found = {}
    for key in (*cvicore.INDICES, *others.split()):
        index = cvicore.INDICES[key]
        found[key] = {
            "fields": " ".join(present(index, INDEX_FIELDS)),
            "values": [index.symbol, str(index.family), index.larger_is_better, repr(index.bounds)],
        }
    return found


def signatures():
    """Of the public functions, and of the methods that the manual calls."""
    found = {name: parameters(name) for name in cvicore.__all__ if inspect.isfunction(getattr(cvicore, name))}
    for kind, names in ATTRIBUTES.items():
        for name in f"{names} {EXPORTS}".split():
            if callable(getattr(getattr(cvicore, kind), name, None)):
                found[f"{kind}.{name}"] = parameters(f"{kind}.{name}")
    return found


CASES = {
    "indices": indices,
    "scores": scores,
    "theory": theory,
    "report": partial(report, "digits.csv"),
    "report on uneven classes": partial(report, "digits_skewed.csv", candidates=RUNS),
    "report with a map": partial(report, "digits_map.csv", candidates=RUNS[:2], index="accuracy"),
    "report with groups": partial(report, "groups", candidates=RUNS[:2]),
    "report with no truth": partial(report, "digits.csv", candidates=RUNS, no_truth=True),
    "report under same_count": partial(report, "digits.csv", EXACT, candidates=RUNS[:2], chance="same_count"),
    "report on shares": partial(report, "digits_soft.csv", EXACT),
    "report on overlaps": partial(report, "topics_overlapping.csv", EXACT),
    "study of seeds": partial(study, "digits_seeds.csv"),
    "study with no truth": partial(study, "digits_seeds.csv", no_truth=True, candidates="kmeans*"),
    "study with groups": partial(study, "groups", candidates=RUNS[:2]),
    "study of data sets": partial(study, "benchmark"),
    **{f"study by {pick}": partial(picked, pick) for pick in ("best", "true-count", "held-out")},
    "change": change,
    "estimates by command": estimates_by_command,
    "estimates in Python": estimates_in_python,
}


def snapshot():
    return {
        "names": sorted(cvicore.__all__),
        "signatures": signatures(),
        "commands": commands(),
        "cases": {name: plain(observe()) for name, observe in CASES.items()},
    }
