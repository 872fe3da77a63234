import csv
import gzip
import io
import random
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest

from cvicore import compare, study
from cvicore.errors import InputError, TooLargeError
from cvicore.reading import limits
from cvicore.reading.formats import delimited, files
from cvicore.resources import DASHBOARD
from tests.reading.helpers import (
    EXPECTED,
    GUESS,
    IDS,
    ROWS,
    TRUTH,
    confirmed,
    counts,
    load,
    noted,
    parsed,
    read,
    text,
    upload,
)

HEADER, *BODY = ROWS
DECIMALS = [HEADER, *([id, truth, f"{guess},0"] for id, truth, guess in BODY)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


SAVED_AS = {
    "plain": text(),
    "no last newline": text().rstrip(),
    "windows": text(end="\r\n").encode("cp1252"),
    "old mac": text(end="\r"),
    "bom": text().encode("utf-8-sig"),
    "utf-16": text(separator="\t").encode("utf-16"),
    "bars": text(separator="|"),
    "quoted": text(quote='"'),
    "padded": text(separator=" , "),
    "space before quote": text(separator=", ", quote='"'),
    "aligned with spaces": text(separator="    ", quote='"'),
    "decimal commas": text(DECIMALS, ";"),
    "numpy notation": text([HEADER, *([a, b, f"{int(c):.18e}"] for a, b, c in BODY)]),
    "sep line": "\ufeffsep=;\r\n" + text(separator=";"),
    "title": "Results, second run\n\n" + text(separator=";"),
    "padded titles": "Results;;\nExported:;today;\n;;\n" + text(separator=";") + ";;\n;;\n",
    "group names": "About,About,Method\n" + text(),
    "comments": "# made by a script\n# seed: 1, 2\n" + text() + "# end\n",
    "commented header": "# " + text(),
    "code fence": f"```csv\n{text()}```\n",
    "markdown": text([["", *row, ""] for row in (HEADER, ["---"] * 3, *BODY)], " | "),
    "numbered columns": text([range(3), *BODY]),
    "blank lines": text(end="\n\n") + "  \n",
    "blank lines below the header": text([HEADER]) + "\n\n" + text(BODY),
    "trailing separators": text(end=",\n"),
    "trailing separators in rows only": text([HEADER]) + text(BODY, end=",\n"),
    "empty first column": text([["", *row] for row in ROWS]),
    "header repeated": text([*ROWS[:5], HEADER, *ROWS[5:]]),
    "totals": text([*ROWS, ["Total", "10", "9"]]),
    "units": text([HEADER, ["", "", "[-]"], *BODY]),
    "r header one short": text([HEADER[1:], *BODY], " ", quote='"'),
    "unnamed index": text([["", *HEADER[1:]], *BODY]),
    "no header": text(BODY),
    "no-break space": text().replace("red fox", "red\u00a0fox", 1),
    "split accent": text().replace("ê", "e\u0302", 1),
    "gzip": gzip.compress(text().encode()),
    "excel": workbook(
        Notes=[["hello"]], Data=[["Results"], [], HEADER, *([a, b, int(c)] for a, b, c in BODY)]
    ),
    "parquet": pd.DataFrame({"truth": TRUTH, "guess": map(float, GUESS)}, IDS).to_parquet(),
}


def saved_as(way):
    """With no names, nothing says which column is the truth."""
    return confirmed(read, SAVED_AS[way]) if way in ("no header", "numbered columns") else read(SAVED_AS[way])


@pytest.mark.parametrize("way", SAVED_AS)
def test_every_way_of_saving_gives_the_same_cells(way):
    assert counts(saved_as(way)) == EXPECTED


@pytest.mark.parametrize(
    ("way", "words"),
    [
        ("title", "Results, second run"),
        ("totals", "1 row of totals"),
        ("header repeated", "1 repeated header"),
        ("padded titles", "2 empty rows"),
        ("no header", "--header"),
        ("excel", "“Data” is read"),
    ],
)
def test_what_is_skipped_or_guessed_is_noted(way, words):
    assert noted(saved_as(way), words)


def test_any_text_survives_any_separator():
    rng = random.Random(0)
    for _ in range(150):
        labels = ["x" + "".join(rng.choices("ab ,;|\t\"'é\n", k=3)) + "x" for _ in range(3)]
        frame = pd.DataFrame({"truth": rng.choices(labels, k=12), "guess": rng.choices("012", k=12)})
        saved = frame.to_csv(sep=rng.choice(",;\t"), index=rng.random() < 0.5)
        assert counts(read(saved)) == frame.value_counts().to_dict(), saved


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("red fox\ngrey owl\nred fox\n", {"column 1": ["red fox", "grey owl", "red fox"]}),
        ("cluster\n1\n\n2\n\n", {"cluster": ["1", "", "2"]}),
        ("0,1,2\n5,5,6\n5,6,6\n", {"0": ["5", "5"], "1": ["5", "6"], "2": ["6", "6"]}),
        ("1 2\n1 3\n", {"column 1": ["1", "1"], "column 2": ["2", "3"]}),
        ("a,b\na,0\nb,1\n", {"a": ["a", "b"], "b": ["0", "1"]}),
        ("a,a\n1,2\n3,4\n", {"a": ["1", "3"], "a (2)": ["2", "4"]}),
        ("p1\tp1\np2\tp2\np2\tp3\n", {"column 1": ["p1", "p2", "p2"], "column 2": ["p1", "p2", "p3"]}),
        ('"x"\n"1" 3\n"2" 4\n', {"column 1": ["1", "2"], "x": ["3", "4"]}),
        ("#f00,1\n#0f0,2\n#f00,2\n", {"column 1": ["#f00", "#0f0", "#f00"], "column 2": ["1", "2", "2"]}),
        ("a,\nb,1\na,2\n", {"column 1": ["a", "b", "a"], "column 2": ["", "1", "2"]}),
        ("truth,0.4,0.8\na,1,2\na,1,3\n", {"truth": ["a", "a"], "0.4": ["1", "1"], "0.8": ["2", "3"]}),
        ("u,v\nx;y,1\nx;z,2\n", {"u": ["x;y", "x;z"], "v": ["1", "2"]}),
    ],
)
def test_small_tables_are_laid_out_as_meant(content, columns):
    table = parsed(upload(content))
    assert {name: column.text().tolist() for name, column in table.columns.items()} == columns


def test_guesses_can_be_overridden():
    assert list(parsed(upload("0,1\n5,5\n5,6\n"), header=True).columns) == ["0", "1"]
    assert len(parsed(upload(text()), header=False)) == 11
    assert counts(read(text(separator=":"), separator=":")) == EXPECTED
    assert counts(read(workbook(Long=ROWS + BODY, Short=ROWS), sheet="short")) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("truth,guess\n", "no rows"),
        (text([*ROWS[:2], [*ROWS[2], "extra"], *ROWS[3:]]), "Line 3 .* has 4 cells"),
        ("Title\n\n" + text([*ROWS, ["a", "b"]]), "Line 14 .* has 2 cells"),
        (text().replace("owl,1", 'owl,"1', 1), "Line 6 .* never closed"),
        (gzip.compress(text().encode())[:-9], "gzip"),
        (b"PAR1 not really PAR1", "Parquet"),
        (workbook(Data=ROWS)[:200], "Excel"),
        (bytes(range(256)), "is no table"),
        ('{"truth": [1, 2]}', "is no table"),
    ],
)
def test_bad_files_are_refused_by_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_damaged_files_never_crash():
    rng = random.Random(0)
    outcomes = set()
    for content in list(SAVED_AS.values()) * 12:
        data = bytearray(upload(content).data)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.choice([0, 1, 9, 200])] = rng.choice(
                [b"", b'"', b"\n", b",", b"#", b" ", b"\xff"]
            )
        try:
            outcomes.add(bool(read(bytes(data)).notes))
        except InputError:
            outcomes.add("refused")
    assert {True, "refused"} <= outcomes


def test_an_absent_file_and_sheet_are_named(tmp_path):
    with pytest.raises(InputError, match="absent"):
        load(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="only “Sheet” and “Data”"):
        read(workbook(Data=ROWS), sheet="Other")


def test_limits(tmp_path, monkeypatch):
    with pytest.raises(TooLargeError, match="10,000 columns"):
        read(text([range(10_001)] * 3))
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(TooLargeError, match="1 GB"):
        load(tmp_path / "huge.csv")
    for module in (limits, files):
        monkeypatch.setattr(module, "MAX_BYTES", 10_000)
    with pytest.raises(TooLargeError):
        read(gzip.compress(b"1,2\n" * 10_000))


def cells(content, **options):
    return {
        name: column.text().tolist() for name, column in parsed(upload(content), **options).columns.items()
    }


@pytest.mark.parametrize("way", sorted(SAVED_AS.keys() - {"numbered columns"}))
def test_a_clean_file_gets_no_doubt(way):
    assert parsed(upload(SAVED_AS[way])).questions == ()


@pytest.mark.parametrize(
    ("label", "encoding"),
    [
        ("≥65", "utf-8"),
        ("≥65", "utf-8-sig"),
        ("≥65", "utf-16"),
        ("±½", "utf-8"),
        ("Ã©", "utf-8"),
        ("猫", "utf-32"),
        ("5 €", "cp1252"),
        ("naïve", "cp1252"),
    ],
)
def test_labels_keep_their_letters(label, encoding):
    assert cells(f"truth,k\n{label},1\nb,2\n".encode(encoding))["truth"] == [label, "b"]
    assert cells(workbook(Data=[["truth", "k"], [label, 1], ["b", 2]]))["truth"] == [label, "b"]


def test_bytes_of_an_unknown_encoding_stay_apart():
    assert len(set(cells(b"truth,k\na\x81,1\na\x8d,2\n")["truth"])) == 2


def test_a_false_byte_order_mark_is_dropped():
    assert cells(b"\xff\xfe" + "truth\né\nb".encode() + b"\n") == {"truth": ["é", "b"]}


def test_a_plain_table_loads_no_other_formats_library():
    check = (
        "import sys; from cvicore.reading.formats.files import Upload, read_table;"
        "read_table(Upload('a', b'truth,k\\n1,2'));"
        "print({'bs4', 'python_calamine', 'pyarrow.parquet', 'pyarrow.dataset'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], cwd=DASHBOARD, text=True).strip() == "set()"


def with_titles(titles, separator):
    rows = [[id, titles.get(row, "plain"), truth] for row, (id, truth, _) in enumerate(BODY)]
    return text([["id", "title", "truth"], *rows], separator)


STRAYS = [
    {2: '"Ebb', 7: '7" single'},
    {2: '"Ebb', 7: 'single 7"'},
    {2: '"Ebb', 7: '"Flood'},
    {2: '"Ebb'},
    {2: '"', 4: '"'},
    {2: '"Ebb', 3: '7" single'},
]


@pytest.mark.parametrize("titles", STRAYS)
def test_stray_quotation_marks_lose_no_row(titles):
    read = cells(with_titles(titles, "\t"))
    assert read["truth"] == TRUTH
    assert read["title"] == [titles.get(row, "plain") for row in range(10)]
    with pytest.raises(InputError, match=r"Line 4 .* never closed"):
        cells(with_titles(titles, ","))


def test_a_stray_quotation_mark_is_found_far_down():
    rows = text(BODY) * 10_000
    with pytest.raises(InputError, match="Line 100002 "):
        cells(text([HEADER]) + rows + 'a,"b,1\nc,d,2\ne,f",3\n' + rows)


def test_two_lines_that_could_be_one_row_or_two_are_a_doubt():
    (doubt,) = parsed(upload(with_titles({2: '"Ebb', 3: 'flow"'}, ","))).doubts
    assert "Line 4" in doubt.text


def test_a_cell_may_have_several_lines():
    table = parsed(upload(with_titles({2: '"Ebb, and\n\n""flow"""', 5: '"a\nb"'}, ",")))
    assert (len(table), table.doubts) == (10, ())
    assert table.columns["title"].text()[2] == 'Ebb, and\n\n"flow"'


@pytest.mark.parametrize(
    ("content", "header", "doubtful"),
    [
        ("animal,guess\n" + "cat,left\ndog,right\n" * 6, True, False),
        ("name,animal\nn1,cat\nn2,dog\nn3,cat\n", True, False),
        ("animal\n" + "cat\ndog\n" * 12, True, False),
        ("cat\ndog\ncat\n", False, False),
        ("7\n" + "1\n2\n" * 12, False, False),
        ("0,1,2\n5,5,6\n5,6,6\n", True, False),
        ("owl\ncat\ndog\ncat\nfox\n", True, True),
        ("0,1,2\n0,1,1\n1,0,2\n", True, True),
        ("10,20\n" + "1,2\n2,1\n" * 12, False, True),
    ],
)
def test_the_header_is_a_question_only_if_it_could_be_either(content, header, doubtful):
    table = parsed(upload(content))
    assert table.header == header
    answers = [question.answers["Yes"]["file_format"] for question in table.questions]
    assert answers == ["header" if header else "no-header"] * doubtful
    assert parsed(upload(content), header=header).questions == ()


def test_spaces_set_off_an_id_from_a_word():
    assert list(cells("ann red\nbob red\ncyd blue\ndee red\n").values())[1] == ["red", "red", "blue", "red"]


@pytest.mark.parametrize("options", [{}, {"no_truth": True}], ids=["scores", "agreement"])
def test_the_products_own_report_is_not_labels(options):
    saved = compare({"truth": TRUTH, "guess": GUESS, "other": GUESS[::-1]}, **options).to_csv()
    for content in (saved, saved.replace(",", ";"), workbook(Report=list(csv.reader(io.StringIO(saved))))):
        with pytest.raises(InputError, match="is a report that cvicore wrote"):
            read(content)


def test_a_column_may_be_called_candidate():
    assert cells("candidate,a,b\na,9,2\nb,0,7\n")["a"] == ["9", "0"]


def test_a_nul_byte_is_named_with_its_line():
    with pytest.raises(InputError, match=r"no table, or it is damaged: line 300,002 is not text"):
        parsed(upload(b"truth,mine\n" + b"a,1\n" * 300_000 + b"b\0,2\n"))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("label", ["b", '"b\nc"'])
def test_a_file_read_in_pieces_is_the_same(monkeypatch, end, label):
    data = end.join(
        ["truth,mine", *(f"{label if row % 3 else 'a'},{row % 7}" for row in range(500))]
    ).encode()
    whole = parsed(upload(data))
    monkeypatch.setattr(delimited, "PIECE_BYTES", 50)
    for name, column in parsed(upload(data)).columns.items():
        assert len(column) == 500 and column.text().tolist() == whole.columns[name].text().tolist()


def test_too_many_data_sets_are_refused_however_they_come(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DATA_SETS", 2)
    table = pd.DataFrame({"truth": [0, 0, 1, 1] * 3, "kmeans": [0, 0, 1, 2] * 3, "ward": [0, 1, 1, 1] * 3})
    for name in "abc":
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    for given in (tmp_path, sorted(tmp_path.iterdir()), dict.fromkeys("abc", table)):
        with pytest.raises(TooLargeError, match="3 data sets, past the limit of 2"):
            study(given)
