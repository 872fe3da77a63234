"""Random labelings, saved in every supported format in the ways that people save them."""

import csv
import gzip
import io
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import cvicore
from tests.reading.helpers import upload

ANIMALS = np.array(["heron", "otter", "red fox", "stoat", "bête noire", "wren", "pike", "≥65", "grey owl"])
TABLES = ("csv", "semicolons", "tsv", "utf-16", "gzip", "xlsx", "parquet")
PROGRAMS = ("lines", "cd-hit", "cami", "pajek", "infomap", "plain")
LAYOUTS = ("wide", "joined", "long", "counts", "arff", *PROGRAMS)
RUN_STYLES = (
    "leiden_res{res}_seed{seed}",
    "leiden_seed{seed}_res{res}",
    "leiden_{res}_{seed}",
    "leiden_{seed}_{res}",
    "leiden_r{whole}p{tenths}_s{seed}",
    "leiden_res_{whole}_{tenths}_seed_{seed}",
    "leiden_resolution_{res}_random_state_{seed}",
    "leiden_{whole}_{tenths}_{seed}",
    "leiden-{res}-rep{seed}",
    "leiden res={res} run={seed}",
    "leiden.res.{res}.trial.{seed}",
    "leiden{res}_s{seed}",
    "leiden_{res}_4{seed}",
    "leiden(resolution={res}, seed={seed})",
)


@dataclass
class Case:
    files: list
    n: int
    scores: list
    """The oracle's ARI for each candidate, in rising order."""
    clean: bool
    """Whether the names say which column is which, and nothing else is in the files but ids and row numbers."""


def save_table(frame, name, rng):
    kind, index = rng.choice(TABLES), bool(rng.random() < 0.5)
    frame = frame.sample(frac=1, random_state=rng)
    frame = frame.reset_index(drop=True) if rng.random() < 0.5 else frame
    if kind == "parquet":
        return upload(frame.to_parquet(index=None if index else False), f"{name}.parquet")
    if kind == "xlsx":
        frame.to_excel(saved := io.BytesIO(), index=index)
        return upload(saved.getvalue(), f"{name}.xlsx")
    separator = {"semicolons": ";", "tsv": "\t", "utf-16": "\t"}.get(kind, ",")
    quoting = int(rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]))
    text = frame.to_csv(
        sep=separator, index=index, quoting=quoting, lineterminator=str(rng.choice(["\n", "\r\n"]))
    )
    data = text.encode("utf-16" if kind == "utf-16" else str(rng.choice(["utf-8", "utf-8-sig"])))
    return upload(gzip.compress(data) if kind == "gzip" else data, f"{name}.csv")


def save_as_program(kind, name, ids, labels, rng):
    order = rng.permutation(len(ids))
    groups = [ids[order][labels[order] == label] for label in np.unique(labels)]
    if kind == "lines":
        lines = map(str(rng.choice(["\t", " "])).join, groups)
    elif kind == "cd-hit":
        members = (
            "".join(f"\n{at}\t90aa, >{id}... {'at 95.00%' if at else '*'}" for at, id in enumerate(group))
            for group in groups
        )
        lines = (f">Cluster {number}{each}" for number, each in enumerate(members))
    elif kind == "cami":
        lines = ["@Version:0.9.1", "@SampleID:s", "@@SEQUENCEID\tBINID\t_LENGTH"]
        lines += [f"{ids[row]}\tbin.{labels[row]}\t{100 + row % 7}" for row in order]
    elif kind == "infomap":
        lines = [
            "# v2.7.1",
            "# node_id module flow",
            *(f"{row + 1} {labels[row] + 1} 0.0{1 + row % 3}" for row in order),
        ]
    else:
        lines = [*(["% made up", f"*Vertices {len(ids)}"] if kind == "pajek" else []), *map(str, labels + 1)]
    return upload("\n".join(lines) + "\n", f"{name}.txt")


def unknown_name(rng):
    return "".join(rng.choice(list("bdfgkmpvz")) + rng.choice(list("aeiou")) for _ in range(4))


def unnamed_descriptions(codes, rng):
    """Columns whose names say nothing. Some describe the objects, and some are the truth again."""
    n, spots = len(codes), rng.permutation(400)[: len(codes)]
    kinds = [
        [spots // 20, spots % 20],
        [np.char.add("rec", (codes // 2).astype(str))],
        [rng.choice(["D1", "D2", "D3"], n)],
        [rng.integers(18, 80, n)],
        [2000 + codes // 2 + rng.integers(2, size=n)],
        [5000 + rng.permutation(n)],
        [np.full(n, "average")],
        [[" ".join(rng.choice(ANIMALS, 4)) for _ in range(n)]],
        [ANIMALS[codes]],
        [np.char.upper(ANIMALS[codes])],
        [np.char.add("Z", codes.astype(str))],
        [codes.max() - codes],
    ]
    return {unknown_name(rng): column for column in kinds[rng.integers(len(kinds))]}


def metadata(codes, rng):
    n = len(codes)
    if rng.random() < 0.3:
        return unnamed_descriptions(codes, rng)
    columns = {
        "batch": rng.choice(["first", "second"], n),
        "nCount_RNA": rng.integers(500, 9000, n),
        "frequency": rng.integers(1, 20, n),
        "score": rng.random(n).round(3),
        "UMAP_1": rng.normal(size=n),
        "town": rng.choice(["Leeds", "York", "Hull"], n),
        "income": rng.integers(20, 90, n) * 500,
        "remark": [f'said "no", then {row}' for row in range(n)],
    }
    return {
        name: columns[name] for name in rng.choice(list(columns), rng.choice([0, 0, 1, 3]), replace=False)
    }


def random_case(seed):
    rng = np.random.default_rng(seed)
    n, layout, classes = int(rng.integers(30, 200)), LAYOUTS[seed % len(LAYOUTS)], int(rng.integers(2, 10))
    codes = rng.integers(classes, size=n)
    runs = {
        str(name): np.where(rng.random(n) < rng.uniform(0.1, 0.6), rng.integers(classes + 2, size=n), codes)
        for name in rng.choice(["kmeans", "leiden_0.4", "ward", "pred"], rng.integers(1, 4), replace=False)
    }
    scores = sorted(adjusted_rand_score(codes, labels) for labels in runs.values())
    ids = [
        np.arange(n),
        np.arange(n) + 1,
        1000 + 3 * rng.permutation(n),
        np.char.add("AC-", np.arange(n).astype(str)),
    ][rng.integers(4)]
    if layout in PROGRAMS:
        labelings = {"truth": codes, **runs}
        return Case(
            [save_as_program(layout, name, ids.astype(str), each, rng) for name, each in labelings.items()],
            n,
            scores,
            True,
        )
    id, truth_name = (
        str(rng.choice(["id", "barcode", "customer", "node"])),
        str(rng.choice(["truth", "cell_type", "label", "kind"])),
    )
    truth, extra = {truth_name: ANIMALS[codes] if rng.random() < 0.6 else codes}, metadata(codes, rng)

    def frame(**columns):
        return pd.DataFrame(
            {id: ids} | {name: columns[name] for name in rng.permutation(list(columns)).tolist()}
        )

    if layout == "arff":
        table = pd.DataFrame({"length": rng.random(n), **runs, "class": codes})
        kinds = [
            "numeric",
            *("{" + ",".join(map(str, sorted(set(table[name])))) + "}" for name in table.columns[1:]),
        ]
        head = "".join(f"@attribute {name} {kind}\n" for name, kind in zip(table, kinds, strict=True))
        return Case(
            [upload(f"@relation r\n{head}@data\n{table.to_csv(header=False, index=False)}", "r.arff")],
            n,
            scores,
            True,
        )
    if layout == "wide":
        tables = {"data": frame(**truth, **runs, **extra)}
    elif layout == "joined":
        tables = {"known": frame(**truth, **extra)}
        tables |= {
            name: frame(cluster=labels, **(extra if rng.random() < 0.5 else {}))
            for name, labels in runs.items()
        }
    elif layout == "long":
        tables = {
            "data": pd.concat(
                frame(**truth, **extra, method=name, cluster=labels) for name, labels in runs.items()
            )
        }
    else:
        tables, extra = {"data": pd.DataFrame(truth | runs).value_counts().rename("n").reset_index()}, {}
    return Case(
        [save_table(table, name, rng) for name, table in tables.items()],
        n,
        scores,
        not extra and truth_name != "kind",
    )


def run_name(style, res, seed):
    whole, tenths = str(res).split(".")
    return style.format(res=res, seed=seed, whole=whole, tenths=tenths)


def outcome_of_study(seed):
    """A sweep with seeds in some style of names, beside a method with one run. Like `outcome`, for the means."""
    rng = np.random.default_rng(seed)
    n, classes, style = (
        int(rng.integers(200, 600)),
        int(rng.integers(3, 8)),
        RUN_STYLES[seed % len(RUN_STYLES)],
    )
    codes = rng.integers(classes, size=n)

    def run(clusters, share):
        return np.where(rng.random(n) < share, rng.integers(clusters, size=n), codes % clusters)

    table, means = {"truth": codes, "Ours": run(classes, 0.2)}, []
    seeds = range(first := int(rng.integers(2)), first + int(rng.integers(2, 6)))
    for res in rng.choice([0.2, 0.5, 0.8, 1.2, 1.5], rng.integers(2, 5), replace=False):
        share, clusters = rng.uniform(0.05, 0.3), 2 + int(8 * res)
        runs = {run_name(style, res, seed): run(clusters + rng.integers(2), share) for seed in seeds}
        means.append(np.mean([adjusted_rand_score(codes, labels) for labels in runs.values()]))
        table |= runs
    result = cvicore.study(upload(pd.DataFrame(table).to_csv(index=False)))
    expected = sorted([*means, adjusted_rand_score(codes, table["Ours"])])
    scores = sorted(result.settings["adjusted_rand"])
    if result.doubts:
        return "doubt"
    return "right" if len(scores) == len(expected) and np.allclose(scores, expected) else f"{style}: {scores}"


def outcome(case):
    """ "right", "doubt", "refused", or what was confidently said that the oracle does not."""
    try:
        report = cvicore.compare(case.files)
    except cvicore.InputError:
        return "refused"
    if report.doubts:
        return "doubt"
    scores = {name: each.scores.get("adjusted_rand", np.nan) for name, each in report.candidates.items()}
    right = (
        report.n == case.n
        and len(scores) == len(case.scores)
        and np.allclose(sorted(scores.values()), case.scores)
    )
    return "right" if right else f"n = {report.n}, {scores}, for {case.scores}"
