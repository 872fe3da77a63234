"""LaTeX tables keep every name and every row, and fit an article's page."""

import re
import subprocess
import unicodedata

import numpy as np
import pytest

from cvicore import study
from cvicore.reports.document import Cell, TextTable, column_blocks
from cvicore.reports.latex import latex_table, latex_text

METHODS = ["kmeans", "gaussian_mixture", "AgglomerativeClustering", "spectral", "HDBSCAN"]
T1 = r"{\fontencoding{T1}\selectfont"
NAMES = {
    "lr=10²": r"lr=10\textsuperscript{2}",
    "10⁻³": r"10\textsuperscript{$-$}\textsuperscript{3}",
    "x₁": r"x\textsubscript{1}",
    "1½": r"1$\frac{1}{2}$",
    "k①2": r"k$\langle$U+2460$\rangle$\allowbreak{}2",
    "ℝ": r"$\langle$U+211D$\rangle$\allowbreak{}",
    "a\x00": r"a$\langle$U+0000$\rangle$\allowbreak{}",
    "Dąbrowski": "D" + T1 + r"\k{a}}browski",
    "Gösgens": r"G\"{o}sgens",
    "Nguyễn": r"Nguy$\tilde{\mbox{\^{e}}}$n",
    "Việt": r"Vi\d{\^{e}}t",
    "Ștefan": r"\textcommabelow{S}tefan",
    "Rīga": r"R\={\i}ga",
    "Yıldız": r"Y\i{}ld\i{}z",
    "đþ": T1 + r"\dj}" + T1 + r"\th}",
    "β̂": r"$\hat{\mbox{$\beta$}}$",
    "σς": r"$\sigma$$\varsigma$",
    "$α": r"\$$\alpha$",
    "5★": r"5$\star$",
    "k'' a--b ?“": "k'{}' a-{}-b ?{}``",
}


def scores(methods, count):
    rows = [
        [
            Cell(f"digits_mostly_{row}"),
            *(Cell("0.772 ± 0.004", "12", best=at == row % len(methods)) for at in range(len(methods))),
        ]
        for row in range(count)
    ]
    return TextTable("The scores of each method. " * 12 + "★ marks the best.", ["Data set", *methods], rows)


def columns_of_blocks(text):
    return [len(columns) - 1 for columns in re.findall(r"\\begin\{tabular\}\{(l+)\}", text)]


@pytest.fixture
def complaints(program, tmp_path):
    def of(text):
        paper = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{text}\end{{document}}"
        (tmp_path / "paper.tex").write_text(paper, "utf-8")
        command = [program("pdflatex"), "-halt-on-error", "-draftmode", "paper.tex"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, input=b"")
        log = (tmp_path / "paper.log").read_text(errors="replace")
        assert run.returncode == 0, log
        return re.findall("(?:Overfull|Float too large|Missing character).*", log)

    return of


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("name", NAMES)
def test_a_name_is_written_as_it_looks(name, form):
    assert latex_text(unicodedata.normalize(form, name)) == NAMES[name]


def test_no_character_is_written_as_other_plain_text():
    """Only spaces are, and Greek letters that have the shape of Latin ones."""
    composed = {unicodedata.normalize("NFC", chr(number)) for number in range(0x20000)}
    changed = {sign for sign in composed if latex_text(sign) != sign and "\\" not in latex_text(sign)}
    assert {sign for sign in changed if not sign.isspace()} == set("ΑΒΕΖΗΙΚΜΝΟΡΤΧο[*−‘’“”")


def test_every_letter_compiles_and_fits_in_cells_and_captions(complaints):
    signs = map(chr, [*range(0x500), *range(0x1D00, 0x2200)])
    names = [*NAMES, "聚类" * 12, *(sign * 30 for sign in signs if "U+" not in latex_text(sign))]
    rows = [[Cell(name), Cell(name, best=True)] for name in names]
    text = latex_table(TextTable(" and ".join([*NAMES, "聚类" * 12]), ["plain", "bold"], rows))
    assert complaints(text) == []


def test_five_methods_stand_in_one_block(complaints):
    text = latex_table(scores(METHODS, 12))
    assert columns_of_blocks(text) == [5]
    assert "Bold marks the best." in text
    assert complaints(text) == []


@pytest.mark.parametrize(("methods", "count"), [(2, 100), (5, 30), (5, 100), (13, 30), (5, 1200)])
def test_a_long_table_goes_on_over_pages_under_one_number(methods, count, complaints):
    text = latex_table(scores([f"m{at}" for at in range(methods)], count))
    blocks = 3 if methods > 7 else 1
    assert re.findall(r"mostly\\_(\d+)", text.replace("\\\\", "")) == [*map(str, range(count))] * blocks
    assert text.count("0.772") == methods * count
    assert complaints(text + r"\ifnum\value{table}=1 \else\errmessage{Several numbers}\fi") == []


def test_a_study_of_many_data_sets_fits_its_pages(complaints):
    rng = np.random.default_rng(0)
    columns = ["truth", *(f"{method}_k3_s{run}" for method in "abcde" for run in range(2))]
    tables = {f"set{at}": {name: rng.integers(3, size=40) for name in columns} for at in range(30)}
    text = study(tables, pattern="{method}_k{setting}_s{run}").to_latex()
    assert sorted(re.findall(r"^(set\d+) &", text, re.MULTILINE)) == sorted(tables)
    assert set(columns_of_blocks(text)) == {5}
    assert complaints(text) == []


@pytest.mark.parametrize(
    ("widths", "expected"),
    [
        ([2, *[2] * 4], [[1, 2, 3, 4]]),
        ([2, *[2] * 5], [[1, 2, 3], [4, 5]]),
        ([2, *[2.5] * 7], [[1, 2, 3], [4, 5], [6, 7]]),
        ([2, 6, 2, 2, 2], [[1], [2, 3, 4]]),
        ([2, 1, 20, 1], [[1], [2], [3]]),
        ([2], [[]]),
    ],
)
def test_columns_are_cut_evenly(widths, expected):
    assert column_blocks(widths, 10) == [[0, *block] for block in expected]
