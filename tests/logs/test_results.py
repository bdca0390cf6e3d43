import pytest

from baselines_compat.logs.results import LoadMonitorResultsError, load_results

HEADER = '#{"t_start": 1500000000.25, "env_id": "CartPole-v1"}\n'
WHOLE = HEADER + "r,l,t\r\n21.5,21,10.25\r\n-3.0,104,20.5\r\n7.0,7,30.125\r\n"
ROWS = [[21.5, 21, 10.25], [-3.0, 104, 20.5], [7.0, 7, 30.125]]


def read(folder, text):
    (folder / "0.monitor.csv").write_text(text, newline="")
    return load_results(folder)[["r", "l", "t"]].values.tolist()


@pytest.mark.parametrize(
    "text",
    [
        WHOLE,
        "\ufeff" + WHOLE.rstrip(),
        WHOLE.replace("\r\n", "\r\r\n"),
        WHOLE + "\0" * 50,
        '"#{""t_start"": 1500000000.25"," ""env_id"": ""CartPole-v1""}",\n' + WHOLE.removeprefix(HEADER) + ",,\n",
        HEADER + WHOLE.removeprefix(HEADER).replace(",", ";").replace(".", ","),
    ],
)
def test_saved_again_gives_the_same_rows(tmp_path, text):
    assert read(tmp_path, text) == ROWS


def test_a_file_cut_anywhere_gives_only_true_returns_and_lengths(tmp_path):
    for end in range(len(WHOLE)):
        got = [row[:2] for row in read(tmp_path, WHOLE[:end])]
        assert got == [row[:2] for row in ROWS[: len(got)]]
        assert len(got) >= WHOLE[:end].count("\n") - 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (WHOLE.removeprefix(HEADER), "first line"),
        (WHOLE.replace("104", "x"), "line 4"),
        (WHOLE.replace("r,l", "a,b"), "columns"),
    ],
)
def test_damage_is_named(tmp_path, text, cause):
    with pytest.raises(LoadMonitorResultsError, match=f"0.monitor.csv.*{cause}"):
        read(tmp_path, text)


def test_untouched_files_and_ones_with_more_columns_make_one_table(tmp_path):
    (tmp_path / "0.monitor.csv").write_text(WHOLE, newline="")
    (tmp_path / "1.monitor.csv").write_text(HEADER + "r,l,t,lives\r\n1,2,10.25,3\r\n4,5,25,6\r\n", newline="")
    (tmp_path / "2.monitor.csv").write_text(HEADER + "r,l,t,unused\r\n", newline="")
    frame = load_results(tmp_path)
    assert frame.dtypes.to_dict() == {"index": int, "r": float, "l": int, "t": float, "lives": float}
    assert frame["l"].tolist() == [21, 2, 104, 5, 7] and frame["index"].tolist() == [0, 0, 1, 1, 2]
    assert frame["lives"].dropna().to_dict() == {1: 3, 3: 6}
