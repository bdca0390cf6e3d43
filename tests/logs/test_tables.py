import csv

import pytest

from baselines_compat.legacy.common.log_files import read_csv
from baselines_compat.logs.formats import CSVOutputFormat
from baselines_compat.logs.monitor import ResultsWriter
from baselines_compat.logs.results import load_results
from baselines_compat.support.errors import UserError
from tests.logs.edits import KEEP_THE_VALUES, save
from tests.logs.test_results import ROWS, WHOLE, read

TEXTS = [
    "=2+2",
    "+a",
    "-a",
    "@a",
    "\t=1",
    "\r=1",
    " =1",
    "'=1",
    "''-a",
    "'a",
    "x\ry",
    "x\r\n=y",
    'a;"b",c',
    " a ",
    "1_0",
]
PROGRESS = "steps,loss,note\n64,-0.125,a\n128,1.5e-05,\n192,2.25,b\n"


def is_harmless(path):
    with open(path, newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    return "-1.5" in cells and {cell for cell in cells if cell.lstrip()[:1] in tuple("=+-@")} == {"-1.5"}


@pytest.mark.parametrize("text", TEXTS)
def test_logged_text_is_one_cell_of_text_and_comes_back(tmp_path, text):
    name = text.strip()
    table = CSVOutputFormat(tmp_path / "progress.csv")
    table.writekvs({name: text, "loss": -1.5})
    table.writekvs({name: text, "loss": "-1.5", "late": 1})
    assert is_harmless(tmp_path / "progress.csv")
    assert read_csv(tmp_path / "progress.csv")[[name, "loss"]].values.tolist() == [[text, -1.5]] * 2

    ResultsWriter(tmp_path / "0", {"t_start": 1.0}, [name]).write_row({"r": -1.5, "l": 1, "t": 2.0, name: text})
    assert is_harmless(tmp_path / "0.monitor.csv")
    assert load_results(tmp_path)[[name, "r"]].values.tolist() == [[text, -1.5]]


@pytest.mark.parametrize("edit", KEEP_THE_VALUES)
def test_a_table_that_is_saved_again_reads_the_same(tmp_path, edit):
    assert read(tmp_path, KEEP_THE_VALUES[edit](WHOLE)) == ROWS
    save(tmp_path / "progress.csv", KEEP_THE_VALUES[edit](PROGRESS))
    frame = read_csv(tmp_path / "progress.csv").sort_values("steps").fillna("")
    assert frame[["steps", "loss", "note"]].values.tolist() == [[64, -0.125, "a"], [128, 1.5e-5, ""], [192, 2.25, "b"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"steps;loss\n1.024;0,5\n", "line 2 has '1.024'"), (b"a,b\n1,2,3\n", "line 2 has more"), (b"\xe9,b\n", "UTF-8")],
)
def test_an_ambiguous_table_is_refused_by_name(tmp_path, content, cause):
    (tmp_path / "progress.csv").write_bytes(content)
    with pytest.raises(UserError, match=f"progress.csv.*{cause}"):
        read_csv(tmp_path / "progress.csv")


def test_numbers_that_a_spreadsheet_has_dressed_up_are_named(tmp_path, capsys):
    (tmp_path / "progress.csv").write_text('steps,loss\n512,0.5\n"1,024",0.25\n')
    assert read_csv(tmp_path / "progress.csv")["loss"].tolist() == [0.5, 0.25]
    assert "since '1,024' is among them" in capsys.readouterr().err
