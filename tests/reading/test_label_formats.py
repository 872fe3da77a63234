"""The formats in which clustering programs write their results."""

import io
import pickle
import random

import numpy as np
import pytest

from cvicore import compare
from cvicore.errors import InputError
from tests.reading.helpers import parsed, text, upload

CLUSTERS = [["1", "2", "5"], ["3", "6"], ["4"]]
CD_HIT = """>Cluster 0
0\t310nt, >1... at +/97.10%
1\t344nt, >2... *
2\t301nt, >5... at 1:301:9:309/-/95.00%
>Cluster 1
0\t88aa, >3... *
1\t80aa, >6... at 91%
>Cluster 2
0\t12aa, >4... *
"""
CAMI = """# A comment
@Version:0.9.1
@SampleID:soil

@@SEQUENCEID\tTAXID\tBINID\t_LENGTH
1\t562\tbin a\t900
2\t\tbin a\t800
3\t562\tbin b\t700
# Another
4\t561\tbin c\t600
5\t561\tbin a\t
6\t561\tbin b\t400
"""
PAJEK = "% two lines\n% of 3 comments\n*Vertices 6\n 1\n 1\n 2\n 3\n 1\n 2\n"
INFOMAP_CLU = "# v2.7.1\n# module level 1\n# node_id module flow\n" + text(
    [[5, 1, 0.3], [1, 1, 0.2], [2, 1, 0.1], [6, 2, 0.2], [3, 2, 0.1], [4, 3, "1e-05"]], " "
)
INFOMAP_TREE = """# v2.7.1
# path flow name node_id
1:1:1 0.3 "Mme "X" 9" 5
1:1:2 0.2 "a b" 1
1:2:1 0.1 "c" 2
2:1 0.2 "d" 6
2:2 0.1 "e" 3
3:1 1e-05 "f" 4
"""
ARFF = r"""% Birds
@RELATION 'garden birds'
@ATTRIBUTE note string
@attribute 'wing span' REAL
@attribute legs integer [0, 2]
@attribute kmeans numeric
@attribute Class{'blue tit',wren,1.10}
@DATA
'it\'s, 5% sure', 1.5, 2, 0, 'blue tit'
% a comment
"?",?,2,1,wren % another
x	3	2	1	1.10
y,4,2,?,?
"""
SIPU = "VQ PARTITIONING 2.0\n3\n6\nmade by a program, 2 runs\n----------\n1\n1\n2\n3\n1\n2\n"
WRITTEN_AS = {
    "tabs": text(CLUSTERS, "\t"),
    "spaces": text(CLUSTERS, " "),
    "last tabs": text(CLUSTERS, "\t", "\t\n"),
    "singleton first": "# communities\n" + text(CLUSTERS[::-1], "  ", "\n\n"),
    "named": text([[f"OG{i}:", *members] for i, members in enumerate(CLUSTERS)], " "),
    "cd-hit": CD_HIT,
    "cami": CAMI,
    "cami without tags": CAMI[CAMI.index("@@") :],
    "pajek": PAJEK,
    "named pajek": "*Partition roles\n" + PAJEK.lower(),
    "infomap clu": INFOMAP_CLU,
    "old infomap clu": INFOMAP_CLU.replace("node_id module flow", "node cluster flow:"),
    "infomap tree": INFOMAP_TREE,
    "infomap ftree": INFOMAP_TREE + "*Links undirected\n*Links root 0 0 1 3\n1 2 0.5\n",
    "infomap states": INFOMAP_TREE.replace("name ", "name state_id ").replace('" ', '" 77 '),
}


def clusters_in(table):
    """The partition, from the columns that the format defines. No other column is left to be a candidate."""
    assert table.defined.keys() == table.columns.keys()
    (*_, id), (labeling,) = (
        [name for name in table.defined if table.defined[name] == role] for role in ("id", "labeling")
    )
    members = {}
    for object, label in zip(table.columns[id].text(), table.columns[labeling].text(), strict=True):
        members.setdefault(label, []).append(object)
    return sorted(map(sorted, members.values()))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("way", WRITTEN_AS)
def test_every_format_gives_the_same_partition(way, end):
    table = parsed(upload(WRITTEN_AS[way].replace("\n", end)))
    assert (clusters_in(table), table.questions) == (CLUSTERS, ())


def random_clusters(rng):
    spell = rng.choice(["{}", "gene{}", "hsa|P{}.1"]).format
    count = rng.choice([2, 3, 10, 3000])
    sizes = rng.choice(
        [
            [rng.randint(3, 9)] * count,
            [7, *rng.choices([1, 1, 1, 2], k=count)],
            [9, *rng.choices(range(1, 9), k=count)],
        ]
    )
    ids = iter(rng.sample(range(10**5), sum(sizes)))
    return [[spell(next(ids)) for _ in range(size)] for size in sorted(sizes, reverse=rng.random() < 0.5)]


def test_clusters_of_any_sizes_are_read_even_if_they_overlap():
    rng = random.Random(0)
    for _ in range(100):
        clusters, separator = random_clusters(rng), rng.choice("\t ")
        table = parsed(upload(text(clusters, separator)))
        assert (clusters_in(table), table.questions) == (sorted(map(sorted, clusters)), ())
        first, second = rng.sample(clusters, 2)
        shared = rng.choice(first)
        second[rng.randrange(len(second))] = shared
        if first != second:
            assert clusters_in(parsed(upload(text(clusters, separator)))) == sorted(map(sorted, clusters))


@pytest.mark.parametrize("options", [{"header": False}, {"header": True}, {"separator": "tab"}])
def test_options_meant_for_another_file_leave_clusters_alone(options):
    assert clusters_in(parsed(upload(text(CLUSTERS, "\t")), **options)) == CLUSTERS


def test_a_giant_cluster_above_many_singletons():
    clusters = [range(20_000), *([node] for node in range(20_000, 40_000))]
    assert sorted(map(len, clusters_in(parsed(upload(text(clusters, "\t")))))) == [1] * 20_000 + [20_000]


def test_pairs_could_be_ids_and_labels():
    pairs = upload("1 2\n3 4\n5 6\n")
    table = parsed(pairs)
    assert clusters_in(table) == [["1", "2"], ["3", "4"], ["5", "6"]]
    assert len(table.questions) == 1
    assert [
        len(parsed(pairs, **said)) for said in ({"rows": "clusters"}, {"header": False}, {"header": True})
    ] == [6, 3, 2]


@pytest.mark.parametrize(
    "rows",
    [
        [[node, node % 3] for node in range(12)],
        [[100 + node, node % 3, node % 4] for node in range(12)],
        [[100 + node, min(node, 10)] for node in range(12)],
        [[f"n{node}", node] for node in range(12)],
        [[f"p{node}", f"p{node}"] for node in range(12)],
        [[f"r{row}", f"e{row % 9000}", f"c{row % 9001}"] for row in range(12_000)],
    ],
    ids=["labels", "two labelings", "one repeat", "singletons", "representatives", "late repeats"],
)
def test_a_table_with_no_header_is_not_clusters(rows):
    table = parsed(upload(text(rows, "\t")))
    assert (len(table), len(table.columns), table.defined, table.questions) == (
        len(rows),
        len(rows[0]),
        {},
        (),
    )


def test_words_above_numbered_ids_could_be_a_title():
    (question,) = parsed(upload("Found by MCL\n1 2 3 4\n5 6\n7\n")).questions
    assert "line 1" in question.text


def test_labels_of_several_words_are_not_clusters():
    labels = ["Ann Lee", "Bo van Dam", "Cy", "Di Fox", "Ann Lee"]
    assert parsed(upload("\n".join(labels))).columns["column 1"].text().tolist() == labels


def test_arff():
    table = parsed(upload(ARFF))
    assert {name: column.text().tolist() for name, column in table.columns.items()} == {
        "note": ["it's, 5% sure", "?", "x", "y"],
        "wing span": ["1.5", "", "3", "4"],
        "legs": ["2"] * 4,
        "kmeans": ["0", "1", "1", ""],
        "Class": ["blue tit", "wren", "1.10", ""],
    }
    assert table.defined == {"wing span": "other", "legs": "other", "Class": "truth"}


def test_a_tree_offers_its_lowest_level_too():
    table = parsed(upload(INFOMAP_TREE))
    assert table.columns["finest module"].text().tolist() == ["1:1", "1:1", "1:2", "2", "2", "3"]
    assert "finest module" in str(table.notes[0])


@pytest.mark.parametrize(
    "content", [SIPU, SIPU.replace("\n", "\r\n"), "=====\nMy run, k = 3\n=====\n1\n1\n2\n3\n1\n2\n"]
)
def test_labels_below_a_description_and_a_rule(content):
    table = parsed(upload(content))
    assert [column.text().tolist() for column in table.columns.values()] == [list("112312")]
    assert "above the labels" in str(table.notes[0])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tx\nb\tx\nc\ty\tz\nd\ty\ne\tx\n", "Line 3 .* has 3 cells"),
        ("a,1\nb,2\nc,3,4\nd,5\n", "Line 3 .* has 3 cells"),
        (CD_HIT.replace(">6...", ">1..."), "“1” is on line 2 and again on line 7.* -d 0"),
        (CD_HIT[:-9], "Line 9 .* should be a member"),
        (">Cluster 0\n", "lists no objects"),
        (CAMI + CAMI, "Line 17 .* second sample"),
        (CAMI.replace("\t800", ""), "Line 7 .* has 3 cells"),
        (CAMI.replace("@@", "@"), "no “@@” line"),
        (PAJEK[:-3], r"“\*Vertices 6” but lists 5 labels"),
        ('*Vertices 2\n1 "a"\n2 "b"\n*Edges\n1 2\n', "Line 2 .* Pajek partition"),
        (INFOMAP_TREE[:-5], "Line 8 .* should be a node"),
        (ARFF + "{0 x, 4 wren}\n", "Line 14 .* sparse"),
        (ARFF + "z,1\n", "Line 14 .* has 2 cells"),
        (ARFF[: ARFF.index("@DATA")], "no rows"),
        (SIPU[:-2], "Line 5 .* is a rule"),
        ("1\n1\n-----\n2\n2\n1\n", "Line 3 .* is a rule"),
    ],
)
def test_a_file_that_breaks_its_format_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        parsed(upload(content))


@pytest.mark.parametrize("separator", [",", ";", "|", ":", "\t", " "])
@pytest.mark.parametrize("named", [False, True])
def test_a_layout_can_say_one_cluster_on_each_line(separator, named):
    clusters = [["1", "2"], ["3", "4"], ["2", "5"]]
    rows = [[f"set{at}"] * named + cluster for at, cluster in enumerate(clusters)]
    table = parsed(
        upload(text(rows, separator)), separator=separator, rows="named-clusters" if named else "clusters"
    )
    assert (clusters_in(table), table.questions) == (sorted(clusters), ())


def as_npy(array, name="labels.npy"):
    np.save(saved := io.BytesIO(), array)
    return upload(saved.getvalue(), name)


@pytest.mark.parametrize("kind", ["i1", ">i4", "u8", "f4", "U3", "S3"])
@pytest.mark.parametrize("shape", [(6,), (6, 1)])
def test_labels_from_numpy(kind, shape):
    labels = np.array([0, 0, 1, 1, 2, 0]).astype(kind).reshape(shape)
    report = compare([as_npy(np.array(list("aabbcc")), "truth.npy"), as_npy(labels)], strict=True)
    assert report.scores["adjusted_rand"].to_dict() == {"labels": pytest.approx(4 / 9)}


def test_shares_from_numpy():
    shares = np.array([[0.9, 0.1], [0.8, 0.2], [0.3, 0.7], [0.4, 0.6]])
    report = compare([as_npy(np.array([0, 0, 1, 1]), "truth.npy"), as_npy(shares)], strict=True)
    assert report.scores.loc["labels", "adjusted_rand"] == 1 and "pair_brier" in report.scores


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a pickle was opened",)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (as_npy(np.array([Trap(), Trap()])).data, "pickled objects"),
        (as_npy(np.zeros((2, 2, 2))).data, r"shape \(2, 2, 2\)"),
        (as_npy(np.arange(99)).data[:-9], "cannot be read as a NumPy array"),
        (pickle.dumps([Trap()] * 3), "is no table"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is no table"),
        (b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\n", "is no table"),
    ],
    ids=["objects", "volume", "cut", "pickle", "PNG", "PDF"],
)
def test_what_is_no_table_is_called_so(content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        parsed(upload(content))
    assert "NUL" not in str(refusal.value)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "hashes", [["52e71834", "0e123456", "3521e102"], ["52e71834", "0e123456", "bf302b28"]]
)
def test_hashes_are_labels(hashes):
    report = compare(
        upload(text([["truth", "run"], *zip("aabbcc", np.repeat(hashes, 2), strict=True)])), noise=0
    )
    assert (report.scores["adjusted_rand"].item(), report.candidates["run"].unassigned) == (1, 0)
