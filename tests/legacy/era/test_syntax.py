"""Source that only an older Python parsed."""

import pytest

from baselines_compat.legacy.era import compiling
from tests.helpers import run

NAMES = """
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--async", default=3)
args = parser.parse_args([])

class Tensor:
    cuda = staticmethod(dict)

def size(async=1, await=2):
    return async * await

found = f"{args.async} async", size(**{"async": 5}), size(await=7), b"async", Tensor.cuda(async=True)
"""
WORKERS = """
import multiprocessing
from sizes import size

def work(async):
    for _ in range(2):
        async = size(async=async)
    return async

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print("got", pool.map(work, [3]))
"""


def test_async_and_await_keep_their_names():
    exec(compiling.compile_own(NAMES, "old.py", "old"), names := {})
    assert names["found"] == ("3 async", 10, 7, b"async", {"non_blocking": True})


def test_a_coroutine_may_stand_beside_the_name():
    source = "import asyncio\nasync def f(x):\n return await asyncio.sleep(0, x)\nasync = asyncio.run(f(4))"
    exec(compiling.compile_own(source, "old.py", "old"), names := {})
    assert names["async"] == 4


def test_another_error_is_reported_as_it_was_written():
    with pytest.raises(SyntaxError) as raised:
        compiling.compile_own("x = 1\nawaited = (async def", "old.py", "old")
    assert raised.value.lineno == 2 and "async def" in raised.value.text


@pytest.mark.parametrize("options", [[], ["--checkpoint-dir", "saved"]])
def test_the_name_reaches_modules_and_workers(options, tmp_path):
    (tmp_path / "sizes.py").write_text(NAMES)
    (tmp_path / "old.py").write_text(WORKERS)
    assert "got [12]" in run("-m", "baselines_compat", *options, "old.py", cwd=tmp_path)


@pytest.mark.parametrize("line", ["print 'score'", "xrange(3)"])
def test_python_2_is_named(line, tmp_path):
    (tmp_path / "old.py").write_text(line)
    assert "Python 2" in run("-m", "baselines_compat", "old.py", cwd=tmp_path, status=1).splitlines()[-1]
