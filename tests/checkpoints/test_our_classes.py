"""Our own objects in a script's own loop: each goes on exactly from a checkpoint, or is named as lost."""

import ast
import importlib
import pickle
import random
from types import SimpleNamespace

import atari_py
import gym
import numpy as np
import pytest
from baselines.common.schedules import PiecewiseSchedule
from baselines.deepq.replay_buffer import PrioritizedReplayBuffer, ReplayBuffer
from stable_baselines import DQN, PPO2, SAC
from stable_baselines.common import atari_wrappers, vec_env
from stable_baselines.common.cmd_util import make_atari_env
from stable_baselines.common.noise import OrnsteinUhlenbeckActionNoise

from baselines_compat.checkpoints.objects.tracker import Tracker
from baselines_compat.support import state
from tests.checkpoints.test_objects import through_a_file
from tests.helpers import ROOT


def resume(begin, turn, before=7, after=9):
    """Asserts that a second start goes on as the first did, unless there are losses, which it returns."""

    def start(seed):
        random.seed(seed), np.random.seed(seed)
        script = SimpleNamespace(turns=0)
        begin(script)
        return script, Tracker({"script": script})

    def play(script, turns):
        results = []
        for _ in range(turns):
            results.append(pickle.dumps(np.asarray(turn(script), float).tolist()))
            script.turns += 1
        return results

    first, tracker = start(0)
    play(first, before)
    saved, losses = tracker.capture()
    saved = through_a_file(saved)
    expected = play(first, after)
    if not losses:
        second, tracker = start(0)
        # Taxi draws a place as it is made, before it can be seeded.
        assert {difference.description for difference in tracker.compare(saved)} <= {"TaxiEnv.s differs"}
        assert tracker.restore(saved) == []
        assert play(second, after) == expected
    return "; ".join(loss.description for loss in losses)


def flat(*parts):
    leaves = [leaf for part in parts for leaf in (part.values() if isinstance(part, dict) else [part])]
    return np.concatenate([np.ravel(np.asarray(leaf, float)) for leaf in leaves])


def seeded(env, seed=0):
    env.seed(seed)
    env.action_space.seed(seed)
    return env


def step(env):
    observation, reward, done, _ = env.step(env.action_space.sample())
    return flat(observation, reward, done, env.reset() if done is True else 0)


def deepmind():
    return atari_wrappers.wrap_deepmind(atari_wrappers.make_atari("BreakoutNoFrameskip-v0"), frame_stack=True)


ENVS = {name: lambda name=name: gym.make(name) for name in ("CartPole-v1", "Taxi-v3", "Blackjack-v0", "Pong-ram-v0")}
ENVS |= {name: lambda name=name: gym.make(name) for name in ("BipedalWalker-v3", "Hopper-v2", "FetchReach-v1")}
ENVS |= {"LunarLander-v2": lambda: gym.make("LunarLander-v2"), "deepmind": deepmind}


@pytest.mark.parametrize("name", ENVS)
@pytest.mark.parametrize("made", ["before", "within", "again"])
def test_an_env_goes_on_wherever_it_was_made(name, made):
    def begin(script):
        script.env = None if made == "within" else seeded(ENVS[name]())

    def turn(script):
        if made == "again" and script.turns in (2, 12):
            script.env.close()
            script.env = None
        if script.env is None or script.turns == 0:
            script.env = script.env or seeded(ENVS[name](), script.turns)
            script.env.reset()
        if script.turns == 10:
            script.env.reset()
        return step(script.env)

    assert resume(begin, turn) == ""


@pytest.mark.parametrize("name", ["LunarLander-v2", "Pong-ram-v0", "CarRacing-v0"])
def test_a_seed_between_two_episodes_is_kept(name):
    def begin(script):
        script.env = gym.make(name)
        seeded(script.env).reset()

    def turn(script):
        script.env.reset()
        result = step(script.env)
        script.env.seed(script.turns + 1)
        return result

    assert resume(begin, turn, 2, 1) == ""


@pytest.mark.parametrize("saves", [False, True])
def test_a_scripts_own_emulator_goes_on_unless_a_state_was_restored(saves):
    def begin(script):
        script.ale = atari_py.ALEInterface()
        script.ale.setInt("random_seed", 3)
        script.ale.loadROM(atari_py.get_game_path("pong"))

    def turn(script):
        if script.turns in (2, 10):
            script.ale.reset_game()
        if saves:
            script.ale.restoreState(script.ale.cloneState())
        return flat([script.ale.act(random.choice([0, 3, 4])) for _ in range(20)], script.ale.getScreen())

    assert ("restoreState() has changed the game" in resume(begin, turn)) == saves


def pendulums(cls):
    return cls([lambda: gym.wrappers.TimeLimit(gym.make("Pendulum-v0"), 5)] * 2)


VECTORS = {
    "normalized": lambda: vec_env.VecFrameStack(vec_env.VecNormalize(pendulums(vec_env.DummyVecEnv)), 2),
    "workers": lambda: pendulums(vec_env.SubprocVecEnv),
    "gym": lambda: pendulums(gym.vector.AsyncVectorEnv),
    "atari": lambda: make_atari_env("BreakoutNoFrameskip-v4", 1, 0),
}


@pytest.mark.parametrize("name", VECTORS)
def test_a_vector_env_goes_on_with_a_step_under_way(name):
    def begin(script):
        script.env = seeded(VECTORS[name]())
        script.env.reset()
        ask(script.env)

    def ask(env):
        env.step_async(np.random.randint(4, size=1) if name == "atari" else np.random.randn(2, 1))

    def turn(script):
        result = flat(*script.env.step_wait()[:3])
        ask(script.env)
        return result

    assert resume(begin, turn) == ""


@pytest.mark.parametrize("name", VECTORS)
def test_a_vector_env_that_the_loop_makes_goes_on_or_is_named(name):
    def turn(script):
        if script.turns == 0:
            script.env = seeded(VECTORS[name]())
            script.env.reset()
        return flat(*script.env.step(np.ones(1, int) if name == "atari" else np.random.randn(2, 1))[:3])

    assert bool(resume(lambda script: None, turn)) == (name in ("workers", "gym", "atari"))


def test_the_old_buffers_show_the_step_before_the_checkpoint():
    def begin(script):
        script.env = seeded(pendulums(vec_env.DummyVecEnv))
        script.env.reset()

    def turn(script):
        env = script.env
        result = flat(env.buf_obs, env.buf_rews, env.buf_dones, list(map(bool, env.buf_infos)))
        env.step(np.random.randn(2, 1))
        return result

    assert resume(begin, turn, before=5) == ""


def test_a_monitor_goes_on_in_the_middle_of_a_video(tmp_path):
    def begin(script):
        script.env = seeded(gym.wrappers.Monitor(gym.make("CartPole-v1"), tmp_path, force=True))
        script.env.reset()

    assert resume(begin, lambda script: flat(step(script.env), script.env.get_episode_lengths()), 3, 30) == ""


@pytest.mark.parametrize("is_made_within", [False, True])
def test_buffers_noise_and_schedules_go_on(is_made_within):
    def make(script):
        script.plain, script.prioritized = ReplayBuffer(5), PrioritizedReplayBuffer(5, 0.6)
        script.noise = OrnsteinUhlenbeckActionNoise(np.zeros(2), np.ones(2))
        script.schedule = PiecewiseSchedule([(0, 1.0), (100, 0.0)])

    def turn(script):
        if is_made_within and script.turns == 0:
            make(script)
        frames = atari_wrappers.LazyFrames([np.random.rand(2, 1)] * 2)
        for buffer in (script.plain, script.prioritized):
            buffer.add(frames, script.noise(), script.schedule.value(script.turns), frames, False)
        *batch, slots = script.prioritized.sample(3, beta=0.5)
        script.prioritized.update_priorities(slots, np.random.rand(3) * 5)
        return flat(*batch, *script.plain.sample(3))

    assert resume((lambda script: None) if is_made_within else make, turn) == ""


@pytest.mark.parametrize("cls", [PPO2, DQN, SAC])
def test_a_model_goes_on_predicting_filling_its_buffer_and_taking_weights(cls):
    def begin(script):
        options = {"n_steps": 8} if cls is PPO2 else {"buffer_size": 12}
        script.model = cls("MlpPolicy", "Pendulum-v0" if cls is SAC else "CartPole-v1", seed=0, **options).learn(8)

    def turn(script):
        model = script.model
        model.load_parameters({name: weights * 0.9 + 0.01 for name, weights in model.get_parameters().items()})
        seen = np.random.randn(16, *model.observation_space.shape)
        actions = model.predict(seen, deterministic=False)[0]
        if cls is PPO2:
            return flat(actions, model.value(seen))
        model.replay_buffer.add(seen[0], actions[0], 1.0, seen[1], False)
        return flat(actions, *model.replay_buffer.sample(4))

    assert resume(begin, turn) == ""


def test_learn_leaves_no_gradients_as_one_that_is_skipped_has_none():
    model = PPO2("MlpPolicy", "CartPole-v1", n_steps=8).learn(8)
    assert [parameter.grad for parameter in model.network.parameters() if parameter.grad is not None] == []


def test_a_loop_around_learn_is_left_to_the_checkpoints_of_learn():
    def begin(script):
        script.model = PPO2("MlpPolicy", "CartPole-v1", n_steps=8).learn(8)

    assert "PPO2._optimisers" in resume(begin, lambda script: script.model.learn(8).num_timesteps, 1, 0)


class Counting(gym.wrappers.TimeLimit):
    def step(self, action):
        self._count = getattr(self, "_count", 0) + 1
        return super().step(action)


def test_a_subclass_keeps_its_own_private_attributes_and_ours_are_compared():
    def begin(script, limit=5):
        script.env = seeded(Counting(gym.make("CartPole-v1"), limit))
        script.env.reset()

    assert resume(begin, lambda script: flat(step(script.env), script.env._count)) == ""
    scripts = [SimpleNamespace(), SimpleNamespace()]
    begin(scripts[0]), begin(scripts[1], limit=6)
    first, second = (Tracker({"script": script}) for script in scripts)
    assert "was 5, and is now 6" in second.compare(first.capture()[0])[0].description


# What each class works out anew, or what the checkpoints of `learn` hold in another way.
LEFT_OUT = {
    "AtariEnv": "_atari_py _before_reset _began_with_two_streams emulator game_path played",
    "CurrentLogger": "_folder",
    "RetroEnv": "_actions _start data em",
    "ALEInterface": "_history _is_lent _saved emulator",
    "Palette": "_read",
    "Screen": "_read",
    "RelabelledEnv": "_infos _last_episode",
    "_Box2D": "_actions _before_reset _observation",
    "Simulated": "_known_sim",
    "Collector": "_buffer actions segment",
    "GoalEpisodes": "ring",
    "Custody": "is_changed is_used",
    "Ring": "_columns capacity count frames is_dropped is_edited",
    "_ACER": "_first_weights",
    "_EpisodeHook": "_trainer",
    "Epochs": "_trainer",
    "Limited": "_traced",
    "OneStepPerRollout": "_schedule",
    "ACER": "_first_weights _schedule",
    "LeftByLearn": "_is_made_by_learn",
    "BaseRLModel": "_first_weights _is_from_file _learns_in _learnt_in _read_arguments _set_up_with _traced "
    "_unseeded_digest learner",
    "DDPGView": "_q_value _round",
    "View": "_arguments _call _model _restored _trainer",
    "RolloutView": "_cache _has_ended _is_first _is_learnt _latest",
    "RunnerView": "_ended _ended_first",
    "SegmentView": "_unfinished",
    "GAILView": "_unfinished",
    "StepView": "_moment",
    "DQNView": "_round",
    "TwinnedView": "_round",
    "DQN": "_buffer_size_read _used_buffer",
    "GAIL": "learner",
    "OffPolicyRLModel": "_buffer_size_read _prepared_with _returns",
    "ScriptReplay": "remembered sampled",
    "RolloutHook": "_trainer",
    "Saved": "_is_from_file _learns_in _learnt_in",
    "LearnCall": "_last_lap _started board_number view",
    "TensorBoardOutputFormat": "_events _process",
    "VideoRecorder": "_encoder _finish _shape",
    "_OnVecEnv": "env_fns",
    "SubprocVecEnv": "_arrived _pool _space",
}


def test_no_attribute_is_left_out_of_a_state_by_mistake():
    left_out = {}
    for path in (ROOT / "baselines_compat").rglob("*.py"):
        if "    _STATE_KEYS = " in (source := path.read_text()):
            module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
            for cls in (getattr(module, node.name) for node in ast.parse(source).body if type(node) is ast.ClassDef):
                if names := state.layout(cls).private.intersection(state.assigned_by(cls)):
                    left_out[cls.__name__] = " ".join(sorted(names))
    assert left_out == LEFT_OUT
