import io
import re
import zipfile

import openpyxl
import pytest

from cvicore.errors import InputError, TooLargeError
from tests.reading.helpers import ROWS, TRUTH, parsed, text, upload

LONGER = ROWS + ROWS[1:]


def saved(sheets, hidden=(), stray=None):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    if stray:
        sheet[stray] = "x"
    book.save(file := io.BytesIO())
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def claiming(data, span):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        tag = rb'(?<=<dimension ref=")[^"]*'
        return zipped({name: re.sub(tag, span, archive.read(name)) for name in archive.namelist()})


def open_document(more_rows=""):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    table = f'<table:table table:name="Data">{rows}{more_rows.format(cell("x"))}</table:table>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{table}</office:document-content>",
        }
    )


def test_a_hidden_sheet_is_read_only_when_named():
    book = upload(saved({"Old": LONGER, "New": ROWS}, hidden=["Old"]))
    table = parsed(book)
    assert (table.format.sheet, len(table), table.questions, table.sheets) == ("New", 10, (), ("Old", "New"))
    assert len(parsed(book, sheet="old")) == 20
    with pytest.raises(InputError, match="hidden “Old”"):
        parsed(upload(saved({"Old": ROWS}, hidden=["Old"])))


def test_sheets_that_could_each_be_the_table_are_a_question():
    book = upload(saved({"Monday": ROWS, "Friday": LONGER}))
    (question,) = parsed(book).questions
    assert question.answers == {"Yes": {"file_format": "sheet:Friday"}}
    assert (len(parsed(book)), parsed(book, sheet="Monday").questions) == (20, ())


def test_a_sheet_of_remarks_is_no_rival():
    remarks = [[f"step {step}", f"what was done in step {step}"] for step in range(30)]
    table = parsed(upload(saved({"Remarks": remarks, "Data": ROWS})))
    assert (table.format.sheet, table.questions) == ("Data", ())


@pytest.mark.parametrize(
    "content",
    [
        saved({"Data": ROWS}, stray="CP1048576"),
        saved({"Data": ROWS}, stray="XFD1048576"),
        claiming(saved({"Data": ROWS}, stray="CP1048576"), b"A1:C11"),
        open_document(
            '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row>'
            '<table:table-row><table:table-cell table:number-columns-repeated="90"/>{}</table:table-row>'
        ),
    ],
    ids=["far", "farthest", "understated", "ods"],
)
def test_a_far_off_cell_is_refused(content):
    with pytest.raises(TooLargeError, match="stray cell"):
        parsed(upload(content))


@pytest.mark.parametrize(
    "content", [claiming(saved({"Data": ROWS}), b"A1:XFD1048576"), open_document()], ids=["overstated", "ods"]
)
def test_only_the_filled_cells_count(content):
    assert parsed(upload(content)).columns["truth"].text().tolist() == TRUTH


def test_a_zip_of_tables_is_called_one():
    with pytest.raises(InputError, match=r"zip archive that holds “a\.csv” and “b\.csv”\. Unpack"):
        parsed(upload(zipped({"a.csv": text(), "b.csv": text()})))
