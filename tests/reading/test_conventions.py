"""A table is read by the conventions, or gets a proposal and no verdict. What is offered to paste confirms it."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx

import cvicore
from cvicore import InputError, Layout, LayoutNeeded
from cvicore.cli import main
from tests.reading.helpers import confirmed, upload
from tests.reading.tables import ARI, CLASSES, FINER, MINE, NUMBERS, POOR, TEXTS, WORDS, N, csv, stacked

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RNG = np.random.default_rng(1)
ROWS = np.arange(N)
ONE, BOTH = [ARI["kmeans"]], [ARI["ward"], ARI["kmeans"]]
METHODS = ["kmeans", "ward"]
SENTENCES = [f"a line of text, number {row}" for row in ROWS]
SHARES = 0.6 * np.eye(3)[MINE] + 0.4 * RNG.dirichlet([1] * 3, N)
FIELDS = {"Town": np.char.add(WORDS, "ton"), "Source": np.where(ROWS % 2, "web", "post")}


def block(prefix, values, names=range(3)):
    return {f"{prefix}{name}": column for name, column in zip(names, values.T, strict=True)}


def lines(name, labels, separator, ids=NUMBERS, title=None):
    clusters = (
        [*([title.format(label)] if title else []), *map(str, ids[labels == label])]
        for label in np.unique(labels)
    )
    return upload("".join(separator.join(cluster) + "\n" for cluster in clusters), name)


PLAIN = {
    "y_true, y_pred": ([csv(y_true=CLASSES, y_pred=MINE)], ONE),
    "Species, KMeans, Ward": ([csv(Species=WORDS, KMeans=MINE, Ward=POOR)], BOTH),
    "id, truth, a, b": ([csv(id=ROWS, truth=WORDS, a=MINE, b=POOR)], BOTH),
    "one other column, in words": ([csv(truth=CLASSES, mine=np.array(["p", "q", "r"])[MINE])], ONE),
    "row numbers and an unnamed id": ([csv(index=True, customer=NUMBERS, label=WORDS, kmeans=MINE)], ONE),
    "fractions, text and constants": (
        [csv(truth=WORDS, depth=RNG.random(N), remark=SENTENCES, linkage="average", Label=TEXTS, ahc=MINE)],
        ONE,
    ),
    "donors and a map": ([csv(truth=WORDS, donor=ROWS % 4, row=ROWS // 6, col=ROWS % 6, ahc=MINE)], ONE),
    "numbered shares": ([csv(truth=WORDS, **block("gmm_", SHARES), ward=POOR)], BOTH),
    "numbered percents": ([csv(truth=WORDS, **block("topic", (100 * SHARES).round()))], ONE),
    "two seeds that swap their labels": (
        [csv(truth=CLASSES // 2, km_seed0=CLASSES // 2, km_seed1=1 - CLASSES // 2)],
        [1, 1],
    ),
    "counts": ([upload(pd.DataFrame({"truth": WORDS, "km": MINE}).value_counts().to_csv())], ONE),
    "a labeling in each file": (
        [csv("a", id=TEXTS, group=WORDS), csv("b", shuffle=True, id=TEXTS, group=MINE)],
        ONE,
    ),
    "the truth's file last": ([csv("kmeans", label=MINE), csv("gold", label=WORDS)], ONE),
    "a numbered id beside row numbers": (
        [
            csv("truth", index=True, customer=NUMBERS, label=WORDS),
            csv("kmeans", index=True, shuffle=True, customer=NUMBERS, cluster=MINE),
        ],
        ONE,
    ),
    "a real id beside Parquet's index": (
        [
            csv("truth", node=ROWS, label=WORDS),
            upload(
                pd.DataFrame({"node": ROWS, "cluster": MINE}, RNG.permutation(N)).to_parquet(), "km.parquet"
            ),
        ],
        ONE,
    ),
    "only row numbers": (
        [csv("truth", index=True, label=WORDS), csv("kmeans", index=True, cluster=MINE)],
        ONE,
    ),
    "the same truth in each file": (
        [
            csv("a", id=TEXTS, y_true=WORDS, y_pred=MINE),
            csv("b", shuffle=True, id=TEXTS, y_true=WORDS, y_pred=POOR),
        ],
        BOTH,
    ),
    "a column of donors in a file of its own": (
        [
            csv("truth", id=TEXTS, kind=WORDS),
            csv("km", id=TEXTS, cluster=MINE),
            csv("meta", id=TEXTS, donor=ROWS % 4),
        ],
        ONE,
    ),
    "long": ([csv(**stacked(id=[TEXTS] * 2, truth=[WORDS] * 2, method=METHODS))], BOTH),
    "long, in order": ([csv(**stacked(truth=[WORDS] * 2, model=METHODS))], BOTH),
    "long and shuffled, with no named id": (
        [csv(index=True, shuffle=True, **stacked(cell=[NUMBERS] * 2, algorithm=METHODS, gold=[WORDS] * 2))],
        BOTH,
    ),
    "long beside a file of truth": (
        [csv("truth", id=TEXTS, kind=WORDS), csv("runs", **stacked(id=[TEXTS] * 2, run=METHODS))],
        BOTH,
    ),
    "long, with numbered seeds": ([csv(**stacked(node=[NUMBERS] * 2, seed=[1, 2], truth=[WORDS] * 2))], BOTH),
    "a cluster on each line": ([lines("truth.txt", CLASSES, "\t"), lines("mcl.out", MINE, " ")], ONE),
}

# The proposal for each of these is right.
OPEN = {
    "no name says which is the truth": ([csv(leiden=MINE, layer=WORDS)], ONE),
    "no header": ([csv(header=False, id=TEXTS, truth=WORDS, km=MINE)], ONE),
    "two levels": ([csv(cell_type=WORDS, cell_type_fine=FINER, mine=MINE)], ONE),
    "two usual names": ([csv(species=WORDS, label=MINE)], ONE),
    "a second annotator": ([csv(truth=CLASSES, annotator_2=CLASSES, kmeans=MINE)], ONE),
    "a second annotator in words": ([csv(gold=WORDS, bo=WORDS, kmeans=MINE)], ONE),
    "a second annotator with a number": ([csv(label=CLASSES, label2=CLASSES, kmeans=MINE)], ONE),
    "runs stacked under a parameter": ([csv(**stacked(truth=[WORDS] * 2, lr=[0.1, 0.01]))], BOTH),
    "the same, with row numbers": (
        [upload(pd.DataFrame(stacked(truth=[WORDS] * 2, lr=[0.1, 0.01])).to_csv())],
        BOTH,
    ),
    "a method that is no run": ([csv(truth=WORDS, cluster=MINE, method=np.repeat(["10x", "drop"], 30))], ONE),
    "a hint of a truth": ([csv(reference_cluster=CLASSES, louvain=MINE, leiden=POOR)], BOTH),
    "the clusters' own names": (
        [csv(truth=WORDS, cluster=MINE, cluster_name=np.array(["a b", "c", "d"])[MINE])],
        ONE,
    ),
    "an age": ([csv(truth=WORDS, age=20 + CLASSES, a=MINE, b=POOR)], BOTH),
    "years": ([csv(truth=WORDS, founded=1990 + CLASSES, kmeans=MINE)], ONE),
    "changes that run below -1": ([csv(truth=WORDS, shift=CLASSES - 2, kmeans=MINE)], ONE),
    "a column of data sets": (
        [csv(dataset=np.repeat(["iris", "wine"], 30), truth=CLASSES, kmeans=MINE)],
        ONE,
    ),
    "ids that repeat": ([csv(id=ROWS % 50, truth=CLASSES, kmeans=MINE)], ONE),
    "counts under any name": (
        [upload((pd.DataFrame({"truth": WORDS, "km": MINE}).value_counts().rename("cells")).to_csv())],
        ONE,
    ),
    "a matrix with no corner": ([upload(pd.crosstab(WORDS, MINE).rename_axis(None).to_csv())], ONE),
    "one of 0 and 1 for each cluster": (
        [csv(truth=WORDS, **block("cluster_", np.eye(3, dtype=int)[MINE]))],
        ONE,
    ),
    "shares under words": ([csv(truth=WORDS, **block("p_", SHARES, ["owl", "cat", "eel"]))], ONE),
    "runs under an unknown word": (
        [csv(**stacked(id=[TEXTS] * 2, truth=[WORDS] * 2, variant=METHODS))],
        BOTH,
    ),
    "runs under an unknown number": (
        [csv(**stacked(node=[NUMBERS] * 2, take=[1, 2], truth=[WORDS] * 2))],
        BOTH,
    ),
    "numbered runs with no id": ([csv(**stacked(seed=[0, 1], truth=[WORDS] * 2))], BOTH),
    "files named after methods": ([csv("kmeans", label=MINE), csv("cells", cell_type=WORDS)], ONE),
    "an id in the second column": (
        [csv("truth", kind=WORDS, cell=TEXTS), csv("km", shuffle=True, cluster=MINE, cell=TEXTS)],
        ONE,
    ),
    "a real id beside one that counts the rows": (
        [
            csv("truth", id=ROWS, node=TEXTS, truth=WORDS),
            csv("km", id=ROWS, node=TEXTS[::-1], cluster=MINE[::-1]),
        ],
        ONE,
    ),
    "ids in one file only": ([csv("truth", cell=TEXTS, label=WORDS), csv("kmeans", cluster=MINE)], ONE),
    "the records' own fields": (
        [
            csv("known", True__Id=CLASSES, Id=ROWS, **FIELDS),
            csv("found", shuffle=True, kmeans=MINE, confidence=RNG.random(N), Id=ROWS, **FIELDS),
        ],
        ONE,
    ),
    "donors in a file of their own": (
        [
            csv("truth", id=TEXTS, kind=WORDS),
            csv("km", id=TEXTS, cluster=MINE),
            csv("donors", id=TEXTS, who=ROWS % 4),
        ],
        ONE,
    ),
    "clusters between commas": ([csv("truth", id=NUMBERS, kind=WORDS), lines("found.txt", MINE, ",")], ONE),
    "circles": ([lines("0.circles", CLASSES, "\t", title="circle{}"), lines("found.txt", MINE, " ")], ONE),
    "named clusters of words": (
        [csv("truth", id=TEXTS, kind=WORDS), lines("found.txt", MINE, ";", TEXTS, title="OG{}")],
        ONE,
    ),
}

# Here it is not, and the user corrects it.
CORRECTED = {
    "melted with no id": (
        [csv(**stacked(truth=[WORDS] * 2, variable=METHODS))],
        {"roles": {"variable": "method"}},
        BOTH,
    ),
    "words beside numbers": (
        [csv(truth=WORDS, gpt=np.array(["p", "q", "r"])[MINE], ward=POOR)],
        {"candidates": ["gpt", "ward"]},
        BOTH,
    ),
    "the truth last, with no name": ([csv(a=MINE, b=POOR, c=CLASSES)], {"truth": "c"}, BOTH),
    "one column in two files": (
        [
            csv(
                name,
                LineId=ROWS + 1,
                Component=FIELDS["Source"],
                EventKey=np.char.add("E", labels.astype(str)),
            )
            for name, labels in (("first", CLASSES), ("second", MINE))
        ],
        {"truth": "EventKey", "candidates": "EventKey"},
        ONE,
    ),
}
ASKED = {name: case[0] for name, case in (OPEN | CORRECTED).items()}


def scores(report):
    assert (report.n, report.doubts) == (N, [])
    return sorted(report.scores["adjusted_rand"])


@pytest.mark.parametrize("case", PLAIN)
def test_a_plain_table_needs_no_option(case):
    files, expected = PLAIN[case]
    assert scores(cvicore.compare(files, strict=True)) == approx(expected)


@pytest.mark.parametrize("case", OPEN)
def test_what_is_open_takes_one_confirmation(case):
    files, expected = OPEN[case]
    assert scores(confirmed(cvicore.compare, files, strict=True)) == approx(expected)


@pytest.mark.parametrize("case", CORRECTED)
def test_a_poor_proposal_takes_one_correction(case):
    files, correction, expected = CORRECTED[case]
    assert scores(cvicore.compare(files, strict=True, **correction)) == approx(expected)


@pytest.fixture
def on_disk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(files):
        for file in files:
            (tmp_path / file.name).write_bytes(file.data)
        return [file.name for file in files]

    return write


def roles(layout):
    return [table.columns for table in layout.tables]


@pytest.mark.parametrize("case", ASKED)
def test_the_call_to_paste_gives_the_proposal(case, on_disk):
    with pytest.raises(LayoutNeeded) as needed:
        cvicore.compare(on_disk(ASKED[case]), index="NMI", strict=True)
    (call,) = re.findall(r"^  (cvicore\.compare.*)$", str(needed.value), re.MULTILINE)
    report = eval(call)
    assert (roles(report.layout), report.decided_by) == (
        roles(needed.value.proposal),
        "normalized_mutual_info",
    )


@pytest.mark.parametrize("case", ASKED)
def test_the_line_to_paste_gives_the_proposal(case, on_disk):
    arguments = ["compare", *on_disk(ASKED[case]), "--save-layout", "layout.toml", "--strict"]
    asked = CliRunner().invoke(main, arguments)
    assert (asked.exit_code, asked.stdout) == (2, "")
    proposal = Layout.load("layout.toml")
    (line,) = re.findall(r"^  cvicore (.*)$", asked.stderr, re.MULTILINE)
    done = CliRunner().invoke(main, shlex.split(line))
    assert done.exit_code == 0 and "Provisional" not in done.stdout, done.output
    assert roles(Layout.load("layout.toml")) == roles(proposal)


@pytest.mark.parametrize("case", ASKED)
def test_a_proposal_taken_unseen_is_provisional_and_one_given_back_is_not(case):
    report = cvicore.compare(ASKED[case], layout="proposed")
    assert report.verdict.startswith("Provisional")
    assert cvicore.compare(ASKED[case], layout=report.layout, strict=True).scores.equals(report.scores)
    with pytest.raises(InputError, match="Nobody has confirmed"):
        cvicore.compare(ASKED[case], layout="proposed", strict=True)


def test_yes_passes_no_gate(on_disk):
    arguments = ["compare", *on_disk(ASKED["an age"]), "--yes"]
    assert "Provisional: a is best" in CliRunner().invoke(main, arguments).stdout
    assert CliRunner().invoke(main, [*arguments, "--require", "ARI>=0"]).exit_code == 2
    plain = ["compare", *on_disk(PLAIN["y_true, y_pred"][0]), "--yes", "--require", "ARI>=0"]
    assert CliRunner().invoke(main, plain).exit_code == 0


def test_the_proposal_shows_values_and_marks_what_is_open():
    with pytest.raises(LayoutNeeded) as needed:
        cvicore.compare(csv(truth=WORDS, age=20 + CLASSES, kmeans=CLASSES))
    assert [line.split() for line in needed.value.table.splitlines()] == [
        ["Column", "Values", "Role"],
        ["truth", "heron,", "otter,", "stoat", "truth"],
        ["?", "age", "20,", "21,", "22", "unused"],
        ["kmeans", "0,", "1,", "2", "candidate"],
    ]


def test_among_many_columns_the_open_ones_are_shown():
    runs = {f"run_{number}": MINE for number in range(500)}
    with pytest.raises(LayoutNeeded) as needed:
        cvicore.compare(csv(truth=WORDS, **runs, age=20 + CLASSES))
    assert "?  age" in needed.value.table and "and 472 more columns" in needed.value.table


def test_one_header_gets_one_proposal_whatever_the_scores():
    def proposal(club, mine):
        with pytest.raises(LayoutNeeded) as needed:
            cvicore.compare(csv(club=club, town=FIELDS["Source"], mine=mine, ward=POOR))
        return needed.value.proposal

    assert proposal(WORDS, CLASSES) == proposal(RNG.permutation(WORDS), MINE)


def test_labels_that_start_again_for_each_word_point_to_a_study():
    file = csv(word=np.repeat(["bank", "bass"], 30), gold=CLASSES, predicted=MINE)
    with pytest.raises(LayoutNeeded, match=r"clustered separately.*study"):
        cvicore.compare(file)
    with pytest.raises(InputError, match="Make a study"):
        cvicore.compare(file, roles={"word": "dataset"})
    assert list(cvicore.study(file, by="word", strict=True).settings["dataset"]) == ["bank", "bass"]


def test_frames_that_were_stacked_under_keys_are_asked_about():
    frame = pd.DataFrame({"truth": WORDS, "kmeans": MINE})
    with pytest.raises(LayoutNeeded):
        cvicore.compare(pd.concat({"karate": frame[:30], "dolphins": frame[30:]}))


@pytest.mark.parametrize("names", ["Cluster Name", "cluster label"])
def test_a_clustering_and_its_own_names_get_no_verdict(names):
    with pytest.raises(InputError):
        cvicore.compare(csv(**{names: np.array(["a", "b", "c"])[MINE]}, Cluster=MINE, text=SENTENCES))


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("judge", [cvicore.compare, cvicore.study])
@pytest.mark.parametrize("example", ["digits.csv", "digits_soft.csv", "topics_overlapping.csv"])
def test_our_own_scores_are_never_scored(example, judge, wide):
    saved = upload(judge(f"examples/{example}").to_csv(wide=wide), "scores.csv")
    with pytest.raises(InputError):
        judge(saved)


@pytest.mark.parametrize("several", ["0;1", "0|1", "0,1", (0, 1)])
def test_a_few_cells_with_several_labels_are_asked_about(several):
    labels = {"truth": CLASSES, "kmeans": [several, several, *MINE[2:]]}
    assert confirmed(cvicore.compare, labels).candidates["kmeans"].in_several == 2
    assert cvicore.compare(labels, overlapping=False, strict=True).candidates["kmeans"].clusters == 4


def test_a_comma_in_a_name_is_no_list():
    report = cvicore.compare(csv(truth=np.char.replace(WORDS, "otter", "otter, giant"), km=MINE), strict=True)
    assert scores(report) == approx(ONE)


def test_the_levels_of_an_index_match_by_name_and_are_no_candidates():
    index = pd.MultiIndex.from_arrays([ROWS // 20, ROWS % 20], names=["row", "col"])
    truth, mine = pd.Series(CLASSES, index), pd.Series(MINE, index).swaplevel().sort_index()
    assert cvicore.score(truth, mine, "ARI")["ARI"] == approx(ARI["kmeans"])
    assert scores(cvicore.compare({"truth": truth, "slic": mine}, strict=True)) == approx(ONE)


def test_every_view_opens_with_the_reading(on_disk):
    (name,) = on_disk([csv(id=TEXTS, truth=WORDS, ahc=MINE, depth=RNG.random(N))])
    line = "Read as: truth “truth”; id “id”; candidate “ahc”; not used: “depth”."
    for result in (cvicore.compare(name), cvicore.study(name)):
        assert str(result).startswith(line)
        assert str(type(result).from_json(result.to_json())).startswith(line)
        assert 0 < result.to_html().find(line) < result.to_html().find(f">{result.verdict}")
    assert (
        CliRunner()
        .invoke(main, ["estimate", name])
        .stdout.startswith(line.replace("not used:", "descriptions"))
    )


def test_a_saved_report_is_told_from_labels():
    saved = cvicore.compare({"truth": WORDS, "mine": MINE}).to_json()
    with pytest.raises(InputError, match="is a saved report"):
        cvicore.compare(upload(saved, "saved.json"))
