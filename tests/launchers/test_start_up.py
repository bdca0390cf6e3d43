"""A command's help, and a mistake on its command line, do not wait for torch."""

import json
import re

import pytest

from baselines_compat.algorithms.table import ALGORITHMS, algorithm_named, defaults_of
from baselines_compat.legacy.names import tables
from launchers.__main__ import TOOLS
from launchers.presets.table import PRESETS
from tests import helpers

OLD = [name for root in tables.ROOTS for name in tables.table(root) if re.search(r"\.(run|results_plotter)(_|$)", name)]
COMMANDS = [module for module, _ in TOOLS.values()] + OLD
ALGOS = [f"launchers.{name} --algo {algo}" for name in PRESETS for algo in ALGORITHMS]
SWEEP = "launchers.sweep run_gym --over seed=0,1 --log-dir sweep"
MISTAKES = {
    **{f"{line} --no-such-flag": "--no-such-flag" for line in [*ALGOS, SWEEP, "baselines.a2c.run_atari"]},
    "launchers.run_gym --algo sac --cliprange 0.1": "is a flag of --algo ppo",
    "launchers.run_gym --gamma 2": "is not between",
    "launchers.run_gym --seed -1": "is not between",
    "launchers.run_gym --n-steps 33": "is no multiple",
    "launchers.run_gym --algo gail": "--expert-path",
    "launchers.run_gym --env CartPol-v1": "CartPol-v1",
    "launchers.run_atari --env BrakeoutNoFrameskip-v4": "Brakeout",
    f"{SWEEP} --env CartPol-v1": "CartPol-v1",
    "baselines.run --alg ppo3 --env CartPole-v1": "--alg is one of",
    "baselines.run --env CartPol-v1": "CartPol-v1",
}
# All in one process, which stays as it is for as long as none of them imports torch.
RUN_EACH = """
import contextlib, io, json, runpy, sys
results = {}
for line in sys.argv[1:]:
    sys.argv, status = line.split(), None
    with contextlib.redirect_stdout(io.StringIO()) as said, contextlib.redirect_stderr(said):
        try:
            runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        except SystemExit as leaving:
            status = leaving.code
    results[line] = status, said.getvalue(), sorted({"torch", "tensorflow"} & set(sys.modules))
print(json.dumps(results))
"""


def run_each(lines, folder):
    return json.loads(helpers.run("-c", RUN_EACH, *lines, cwd=folder, env={"OPENAI_LOGDIR": str(folder)}))


def test_help_does_without_torch(tmp_path):
    results = run_each([f"{line} --help" for line in COMMANDS + ALGOS], tmp_path)
    assert {"baselines.run --help", "stable_baselines.gail.run_mujoco --help"} < results.keys()
    for line, (status, said, loaded) in results.items():
        assert (status, loaded) == (0, []) and " -" in said, line


def test_a_mistake_is_refused_before_torch_loads(tmp_path):
    # The installer leaves its flags to pip.
    unknown = {f"{name} --no-such-flag": "" for name in COMMANDS if name != "launchers.install"}
    for line, (status, said, loaded) in run_each(unknown | MISTAKES, tmp_path).items():
        assert (status, loaded) == (2, []) and MISTAKES.get(line, "") in said, (line, said)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_the_flags_are_made_from_the_algorithms_own_defaults(name):
    assert defaults_of(name) is algorithm_named(name).defaults


COLLECTS = """
import gc, sys, weakref
from launchers.cli.loading import load_torch
class Cycle:
    def __init__(self):
        self.own = self
gc.collect()
earlier, collections = weakref.ref(Cycle()), []
gc.callbacks.append(lambda phase, _: collections.append(phase))
load_torch()
print("torch" in sys.modules, len(collections), gc.isenabled())
gc.collect()
print(earlier())
"""


def test_torch_loads_without_collections_and_all_garbage_is_collected_afterwards():
    assert helpers.run("-c", COLLECTS).split() == ["True", "0", "True", "None"]
