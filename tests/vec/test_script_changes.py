"""What a script sets in other modules holds in its workers."""

import ast
import sys
import types

import numpy as np
import pytest

from baselines_compat.vec.script import effects
from baselines_compat.vec.script.effects import Effect
from baselines_compat.vec.script.source import Source
from tests.helpers import run

MAZE = """
import gym, numpy as np
COST = 1.0
RANDOM = np.random.RandomState()
def configure(cost):
    global COST
    COST = cost
class Maze(gym.Env):
    observation_space, action_space = gym.spaces.Box(-9, 9, (2,)), gym.spaces.Discrete(2)
    def reset(self):
        return np.array([COST, RANDOM.rand()])
"""
HEAD = """
import maze
from baselines_compat.vec import SubprocVecEnv
print("top", flush=True)
def show(method=None):
    with SubprocVecEnv([maze.Maze] * 2, method) as env:
        costs, draws = env.reset().T
    print(costs.tolist(), len(set(draws)))
"""
GUARD = 'if __name__ == "__main__":\n    '


@pytest.fixture
def play(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "maze.py").write_text(MAZE)
    (tmp_path / "patches.py").write_text("import maze\nmaze.COST = 5.0")

    def play(body, *runner, **options):
        (tmp_path / "script.py").write_text(HEAD + body)
        return run(*runner, "script.py", cwd=tmp_path, **options)

    return play


@pytest.mark.parametrize("runner", [(), ("-m", "baselines_compat")])
def test_fresh_workers_run_the_top_of_a_guarded_script(play, runner):
    body = f"import os\nos.chdir('in')\nmaze.configure(5.0)\n{GUARD}show('forkserver')"
    assert play(body, *runner).endswith("[5.0, 5.0] 2\n")


@pytest.mark.parametrize(
    "body", ["maze.configure(5.0)\nshow()", "import patches\nshow()", f"{GUARD}maze.COST = 5.0; show()"]
)
def test_other_changes_reach_forks_and_the_script_runs_once(play, body):
    assert play(body).startswith("top\n[5.0, 5.0]")


@pytest.mark.parametrize("maker", ["np.random.RandomState()", "np.random.default_rng()", "random.Random()"])
def test_forks_that_the_script_did_not_ask_for_draw_their_own_numbers(play, tmp_path, maker):
    maze = MAZE.replace("np.random.RandomState()", maker).replace(".rand()", ".random()")
    (tmp_path / "maze.py").write_text("import random" + maze)
    assert play("maze.configure(5.0)\nshow()\nshow('fork')") == "top\n[5.0, 5.0] 2\n[5.0, 5.0] 1\n"


@pytest.mark.parametrize("line", ["maze.RANDOM.seed(3)", "maze.RANDOM = maze.np.random.RandomState(3)"])
def test_a_generator_that_the_script_has_seeded_stays_so(play, line):
    assert play(f"{line}\nshow()") == "top\n[1.0, 1.0] 1\n"


@pytest.mark.parametrize("make", ["maze.Maze", "lambda: gym.make('Maze-v0')"])
def test_forks_get_the_seed_that_a_module_sets_on_import(play, tmp_path, make):
    (tmp_path / "maze.py").write_text(MAZE.replace("np.random.RandomState()", "np.random; np.random.seed(7)"))
    body = "import gym\ngym.register('Maze-v0', entry_point='maze:Maze')\nmaze.COST = 5.0\nmaze.RANDOM.rand()\n"
    output = play(f"{body}print(SubprocVecEnv([{make}] * 2).reset().tolist())")
    assert output == f"top\n{[[5.0, np.random.RandomState(7).rand()]] * 2}\n"


def test_a_function_that_only_the_top_calls_is_part_of_it(play):
    assert play(f"def patch():\n    maze.COST = 5.0\npatch()\n{GUARD}show()").endswith("[5.0, 5.0] 2\n")


def test_gyms_vector_env_sees_what_was_called_under_the_guard(play):
    work = "import gym; maze.configure(5.0); print(gym.vector.AsyncVectorEnv([maze.Maze]).reset()[0, 0])"
    assert play(GUARD + work) == "top\n5.0\n"


def test_a_script_that_sets_nothing_is_not_run_again(play):
    assert play(f"{GUARD}show()") == "top\n[1.0, 1.0] 2\n"


def test_a_start_method_that_would_lose_a_change_gives_way_to_forks(play):
    output = play("maze.COST = 5.0\nshow('spawn')")
    assert "The workers are forks. Line 9 of" in output
    assert "[5.0, 5.0]" in output


def test_the_workers_of_our_own_factories_see_a_patch_and_run_no_top(tmp_path):
    (tmp_path / "script.py").write_text(
        "from baselines_compat import make_atari_env\n"
        "from baselines_compat.atari import AtariEnv\n"
        "AtariEnv.level = 5\n"
        "print('top', flush=True)\n"
        f"{GUARD}print(make_atari_env('PongNoFrameskip-v4', 2, 0).get_attr('level'))"
    )
    assert run(tmp_path / "script.py") == "top\n[5, 5]\n"


def test_an_id_in_gymnasiums_registry_reaches_fresh_workers(play):
    body = """
import gymnasium
gymnasium.register("Short-v0", "gymnasium.envs.classic_control:CartPoleEnv", max_episode_steps=1)
with SubprocVecEnv([lambda: gymnasium.make("Short-v0")], "spawn") as env:
    env.reset()
    print(env.step([0])[2])
"""
    assert play(body) == "top\n[ True]\n"


@pytest.mark.parametrize(
    ("line", "effect"),
    [
        ("maze.COST += 1", Effect.ASSIGNS),
        ("Maze.step = print", Effect.ASSIGNS),
        ("del maze.SETTINGS['a']", Effect.ASSIGNS),
        ("settings = maze.SETTINGS; settings.update(a=1)", Effect.ASSIGNS),
        ("for module in (maze, gym): setattr(module, 'a', 1)", Effect.ASSIGNS),
        ("type(env.unwrapped).size = 3", Effect.ASSIGNS),
        ("gym.spec('CartPole-v1').max_episode_steps = 5", Effect.ASSIGNS),
        ("mock.patch('maze.COST', 5).start()", Effect.ASSIGNS),
        ("def change(module): module.COST = 5\nchange(maze)", Effect.ASSIGNS),
        ("@maze.register\ndef reward(): pass", Effect.UNKNOWN),
        ("maze.configure(5)", Effect.UNKNOWN),
        ("np.seterr(all='raise')", Effect.UNKNOWN),
        ("Maze()", Effect.UNKNOWN),
        ("def find(): return maze\nfind().COST = 5", Effect.UNKNOWN),
        ("known = {'maze': maze}; known['maze'].COST = 5", Effect.UNKNOWN),
        ("from maze import WALLS; WALLS += [1]", Effect.UNKNOWN),
        ("exec(open('settings.py').read())", Effect.UNKNOWN),
        ("torch.set_default_dtype(torch.float64)", Effect.UNKNOWN),
        ("np.clip = min", Effect.ASSIGNS),
        ("rows = []; rows.append(np.append([1], 2))", Effect.NONE),
        ("np.random.seed(0)", Effect.SETS_UP),
        ("torch.backends.cudnn.benchmark = True", Effect.UNKNOWN),
        ("os.environ['A'] = '1'; os.makedirs('logs')", Effect.NONE),
        ("env = gym.make('CartPole-v1'); env.size = 3; print(maze.COST)", Effect.NONE),
    ],
)
def test_what_a_line_may_change(line, effect, monkeypatch):
    monkeypatch.setitem(sys.modules, "maze", types.SimpleNamespace(Maze=type("Maze", (), {})))
    imports = "import gym, maze, os, torch, numpy as np\nfrom maze import Maze\nfrom unittest import mock\n"
    source = Source(types.ModuleType("script"), imports + line)
    assert max(effects.effect(source, node) for node in ast.walk(source.tree)) == effect
