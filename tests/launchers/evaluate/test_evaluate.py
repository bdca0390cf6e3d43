import json

import imageio_ffmpeg
import numpy as np
import pytest
from stable_baselines import DQN, PPO2
from stable_baselines.common.vec_env import VecFrameStack

from baselines_compat import make_atari_env
from tests.helpers import logs, rows, run
from tests.launchers.test_algorithms import in_turn
from tests.launchers.test_run_atari import RUN, spy
from tests.legacy.model_files.test_model_files import MODELS

EVALUATE = ("-m", "launchers.evaluate")
GAMES = ("--env", "ALE/Breakout-v5,ALE/Pong-v5", "--protocol", "torchrl", "--size", 42, "--max-steps", 20)
SMALL = (*GAMES, "--num-envs", 4, "--n-steps", 16, "--no-anneal")


def frames_of(path):
    reader = imageio_ffmpeg.read_frames(str(path))
    about = next(reader)
    return about, [np.frombuffer(frame, np.uint8).reshape(*about["size"][::-1], 3) for frame in reader]


def test_several_games_under_a_protocol_resume_and_are_evaluated_alike(tmp_path):
    whole, parts = tmp_path / "whole", tmp_path / "parts"
    train = ("run_atari", *SMALL, "--num-timesteps")
    outputs, statuses = zip(
        *in_turn(
            (*train, 192, "--log-dir", whole, "--tensorboard"),
            (*train, 64, "--log-dir", parts),
            (*train, 192, "--log-dir", parts),
            (*train, 192, "--log-dir", whole, "--stack", 2),
        ),
        strict=True,
    )
    assert statuses == (0, 0, 0, 2) and "ALE/Pong-v5 " in outputs[0] and "--stack was 4" in outputs[-1]
    assert logs(parts) == logs(whole) and list(whole.glob("tensorboard/events*"))
    assert rows(whole / "progress.csv")[-1]["ep_reward_mean/ALE/Pong-v5"] != "nan"
    assert PPO2.load(whole / "model.zip").predict(np.zeros((42, 42, 4)))[0] in range(18)

    flags = (whole, "--episodes", 3, "--epsilon", 0.1, "--max-steps", 0, "--horizon", 150)
    alone, split = run(*EVALUATE, *flags, "--json", tmp_path / "out.json"), run(*EVALUATE, *flags, ranks=2)
    assert alone == split and "Pong-v5 episode 2: return -" in alone and "standard error" in alone
    results = json.loads((tmp_path / "out.json").read_text())
    pong = [played["return"] for played in results["episodes"][3:] if played["cut_by_horizon"]]
    assert results["summary"]["ALE/Pong-v5"]["mean"] == pytest.approx(sum(pong) / 3)


def test_a_protocol_does_not_depend_on_the_rank_count(tmp_path):
    ((alone,), _), (split, _) = (
        spy(tmp_path / str(n), "run_atari", *SMALL, "--num-timesteps", 128, ranks=n) for n in (1, 2)
    )
    np.testing.assert_array_equal(np.concatenate([rank["observations"] for rank in split], 1), alone["observations"])
    np.testing.assert_allclose(split[0]["weights"], alone["weights"], atol=2e-5)
    assert "8 envs cannot be split over 3 games" in run(
        *RUN, "--env", f"{GAMES[1]},ALE/Tennis-v5", status=2, cwd=tmp_path
    )


def test_a_dqn_plays_a_whole_game_on_film(tmp_path):
    DQN("CnnPolicy", VecFrameStack(make_atari_env("BreakoutNoFrameskip-v4", 1, 0), 4), seed=0).save(tmp_path / "dqn")
    flags = ("--env", "BreakoutNoFrameskip-v4", "--episodes", 1, "--epsilon", 1, "--video", "a folder")
    run(*EVALUATE, "dqn.zip", *flags, "--json", "out.json", cwd=tmp_path)
    (played,) = json.loads((tmp_path / "out.json").read_text())["episodes"]
    (video,) = tmp_path.glob("a folder/*.mp4")
    about, frames = frames_of(video)
    assert played["steps"] > 100 and not played["cut_by_horizon"] and len(frames) > 4 * played["steps"]
    assert (about["codec"], about["fps"]) == ("h264", 60) and about["pix_fmt"].startswith("yuv420p")
    np.testing.assert_allclose(frames[0][2 * 60, 2 * 80], (200, 72, 72), atol=8)  # The top row of bricks.
    assert json.loads(video.with_suffix(".meta.json").read_text())["content_type"] == "video/mp4"


def test_old_models_need_their_env_and_may_bring_statistics():
    flags = (MODELS / "PPO2_Pendulum-v0_normalised.zip", "--episodes", 1, "--deterministic")
    assert "Give it with --env" in run(*EVALUATE, *flags, status=2)
    assert "observation space" in run(*EVALUATE, *flags, "--env", "CartPole-v1", status=2)
    statistics = ("--vec-normalize", MODELS / "vec_normalize.pickle")
    plain, normalised = (run(*EVALUATE, *flags, "--env", "Pendulum-v0", *more) for more in ((), statistics))
    assert plain != normalised and "in 200 steps, ended by its time limit" in normalised


def test_the_last_gym_releases_evaluation_code_and_the_other_recorders(tmp_path):
    import gym
    from gym.wrappers.monitoring.video_recorder import VideoRecorder
    from stable_baselines.common.vec_env import VecVideoRecorder

    settings = {"frameskip": 1, "full_action_space": False, "repeat_action_probability": 0.25}
    env = gym.make("ALE/Pong-v5", render_mode="rgb_array", **settings).env
    recorder, grey = VideoRecorder(env, path=str(tmp_path / "own.mp4"), enabled=True), np.zeros((210, 160), np.uint8)
    env.reset()
    for _ in range(3):
        _, _, _, _ = env.step(0)
        recorder.capture_frame()
    recorder.close()
    env.ale.getScreenGrayscale(grey)
    assert grey.any() and env.observation_space._shape == (210, 160, 3) and len(frames_of(tmp_path / "own.mp4")[1]) == 3

    with VecVideoRecorder(
        make_atari_env("PongNoFrameskip-v4", 1, 0), tmp_path / "vector", lambda step: False, 4
    ) as env:
        env.reset()
        env.step([0])
    with gym.wrappers.Monitor(
        gym.make("CartPole-v0"), tmp_path / "gym", force=True, video_callable=lambda n: True
    ) as env:
        env.reset()
        env.step(0)
    for folder, speed in (("vector", 15), ("gym", 50)):
        (video,) = tmp_path.glob(f"{folder}/*.mp4")
        assert frames_of(video)[0]["fps"] == speed and video.with_suffix(".meta.json").exists()
