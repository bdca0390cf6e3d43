"""A script's own pools under `python -m baselines_compat`, where Python's default is forkserver, as from 3.14."""

from tests.helpers import run

AS_IN_3_14 = """
import multiprocessing as mp, runpy
mp.context._default_context._default_context = mp.get_context("forkserver")
mp.get_all_start_methods = lambda: ["forkserver", "fork", "spawn"]
runpy.run_module("baselines_compat", run_name="__main__")
"""
UNGUARDED = """
import multiprocessing as mp
print(mp.get_start_method(allow_none=True))  # So set_start_method is still free.
def double(x):
    return 2 * x
with mp.Pool(1) as pool:
    print(mp.get_start_method(), pool.apply_async(double, [2]).get(30))
mp.set_start_method("spawn", force=True)
print(mp.get_start_method())
"""


def test_an_unguarded_pool_forks_and_the_choice_stays_the_scripts(tmp_path):
    (tmp_path / "old.py").write_text(UNGUARDED)
    assert run("-c", AS_IN_3_14, "old.py", cwd=tmp_path).split() == ["None", "fork", "4", "spawn"]
