"""gym's wrappers that film episodes."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from baselines_compat.envs import Wrapper
from baselines_compat.envs.core import Env, Step
from baselines_compat.envs.error import Error
from baselines_compat.logs import monitor
from baselines_compat.logs.video import VideoRecorder
from baselines_compat.support.unused_overrides import refuse_uncalled


def capped_cubic_video_schedule(episode_id: int) -> bool:
    """Episodes 0, 1, 8, 27 and so on, then every thousandth."""
    return round(episode_id ** (1 / 3)) ** 3 == episode_id if episode_id < 1000 else episode_id % 1000 == 0


class Monitor(monitor.Monitor):
    """Films the episodes that `video_callable` picks, and keeps all episodes' returns in a `.stats.json`."""

    _STATE_KEYS = "write_upon_reset video_callable directory _infix episode_id video_recorder videos _types _type"
    _opened = 0

    def __init__(
        self,
        env: Env,
        directory: str | os.PathLike,
        video_callable: Callable[[int], bool] | bool | None = None,
        force: bool = False,
        resume: bool = False,
        write_upon_reset: bool = False,
        uid: str | None = None,
        mode: str | None = None,
    ) -> None:
        refuse_uncalled(self, "_before_step _after_step _before_reset _after_reset", "Replace step() and reset().")
        super().__init__(env, None)
        self.write_upon_reset = write_upon_reset
        if video_callable is not None and video_callable is not False and not callable(video_callable):
            raise Error(f"video_callable is a function, None or False, not {video_callable!r}.")
        self.video_callable: Any = capped_cubic_video_schedule if video_callable is None else video_callable
        self.directory = os.path.abspath(directory)
        os.makedirs(self.directory, exist_ok=True)
        earlier = list(Path(self.directory).glob("openaigym.*"))
        if earlier and not (force or resume):
            raise Error(f"{directory} holds an earlier recording. Pass force=True to clear it, or resume=True to add.")
        for path in earlier if force else ():
            path.unlink()
        self._infix = f"{Monitor._opened}.{uid or os.getpid()}"
        Monitor._opened += 1
        self.episode_id = 0
        self.video_recorder = VideoRecorder(self.env, enabled=False)
        self.videos: list[tuple[str, str]] = []
        self._types: list[str] = []
        self.set_monitor_mode(mode or "training")

    def set_monitor_mode(self, mode: str) -> None:
        self._type = mode[0]

    def reset(self, *args: object, **kwargs: object) -> Any:
        observation = super().reset(*args, **kwargs)
        self.reset_video_recorder()
        self._types.append(self._type)
        self.episode_id += 1
        if self.write_upon_reset:
            self._write_records()
        return observation

    def _video_enabled(self) -> bool:
        return bool(self.video_callable and self.video_callable(self.episode_id))

    def reset_video_recorder(self) -> None:
        self._end_video()
        base = os.path.join(self.directory, f"openaigym.video.{self._infix}.video{self.episode_id:06}")
        wanted = self._video_enabled()
        self.video_recorder = VideoRecorder(self.env, None, {"episode_id": self.episode_id}, wanted, base)
        self.video_recorder.capture_frame()

    def step(self, action: Any) -> Step:
        observation, reward, done, info = super().step(action)
        self.video_recorder.capture_frame()
        if done:
            self._end_video()
        return observation, reward, done, info

    def _end_video(self) -> None:
        if self.video_recorder.functional:
            self.videos.append((self.video_recorder.path, self.video_recorder.metadata_path))
            self.video_recorder.close()
            self._write_records()

    def _write_records(self) -> None:
        stats = {
            "initial_reset_timestamp": self.t_start,
            "timestamps": [self.t_start + seconds for seconds in self.episode_times],
            "episode_lengths": self.episode_lengths,
            "episode_rewards": self.episode_rewards,
            "episode_types": self._types,
        }
        name = f"openaigym.episode_batch.{self._infix}.stats.json"
        videos = [[os.path.basename(path) for path in pair] for pair in self.videos]
        manifest = {"stats": name, "videos": videos, "env_info": {"env_id": getattr(self.spec, "id", None)}}
        Path(self.directory, name).write_text(json.dumps(stats))
        Path(self.directory, f"openaigym.manifest.{self._infix}.manifest.json").write_text(json.dumps(manifest))

    def stop_recording(self) -> None:
        self._end_video()
        self._write_records()

    def close(self) -> None:
        self.stop_recording()
        super().close()


def load_results(training_dir: str | os.PathLike) -> dict[str, Any] | None:
    """The episodes of all `Monitor`s in a folder, in the order of their ends, or None if it has none."""
    paths = sorted(Path(training_dir).glob("openaigym.manifest.*"))
    if not paths:
        return None
    manifests = [json.loads(path.read_text()) for path in paths]
    stats = [json.loads(Path(training_dir, manifest["stats"]).read_text()) for manifest in manifests]
    episodes = sorted((end, source, i) for source, own in enumerate(stats) for i, end in enumerate(own["timestamps"]))
    columns = ("timestamps", "episode_lengths", "episode_rewards", "episode_types")
    starts = [own["initial_reset_timestamp"] for own in stats if own["timestamps"]]
    videos = [pair for manifest in manifests for pair in manifest["videos"]]
    return {column: [stats[source][column][i] for _, source, i in episodes] for column in columns} | {
        "manifests": [str(path) for path in paths],
        "env_info": manifests[0]["env_info"],
        "data_sources": [source for _, source, _ in episodes],
        "initial_reset_timestamps": starts,
        "initial_reset_timestamp": min(starts, default=0),
        "videos": [tuple(os.path.join(training_dir, name) for name in pair) for pair in videos],
    }


class RecordVideo(Wrapper):
    """Films from each episode or step that a trigger picks, for `video_length` steps or, if 0, to the episode's end."""

    _STATE_KEYS = "_episode_trigger _step_trigger _base video_length video_recorder step_id episode_id _started_at"

    def __init__(
        self,
        env: Env,
        video_folder: str | os.PathLike,
        episode_trigger: Callable[[int], bool] | None = None,
        step_trigger: Callable[[int], bool] | None = None,
        video_length: int = 0,
        name_prefix: str = "rl-video",
    ) -> None:
        super().__init__(env)
        self._episode_trigger = episode_trigger or (None if step_trigger else capped_cubic_video_schedule)
        self._step_trigger = step_trigger
        self._base, self.video_length = os.path.join(video_folder, name_prefix), video_length
        self.video_recorder = VideoRecorder(self.env, enabled=False)
        self.step_id = self.episode_id = self._started_at = 0

    def reset(self, *args: object, **kwargs: object) -> Any:
        observation = self.env.reset(*args, **kwargs)
        self._film(new_episode=True)
        return observation

    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        self.step_id += 1
        has_ended = bool(np.ravel(done)[0])  # A vector env's episodes are those of its first env.
        self.episode_id += has_ended
        self._film(new_episode=False)
        if self.step_id - self._started_at >= self.video_length if self.video_length else has_ended:
            self.close_video_recorder()
        if has_ended and getattr(self.env, "is_vector_env", False) and not self.recording:
            self._film(new_episode=True)
        return observation, reward, done, info

    def _film(self, new_episode: bool) -> None:
        by_step = self._step_trigger and self._step_trigger(self.step_id)
        by_episode = new_episode and self._episode_trigger and self._episode_trigger(self.episode_id)
        if (by_step or by_episode) and not self.recording:
            self._start(f"step-{self.step_id}" if by_step else f"episode-{self.episode_id}")
        self.video_recorder.capture_frame()

    def _start(self, name: str) -> None:
        metadata = {"step_id": self.step_id, "episode_id": self.episode_id}
        self.video_recorder = VideoRecorder(self.env, metadata=metadata, base_path=f"{self._base}-{name}")
        self._started_at = self.step_id

    @property
    def recording(self) -> bool:
        return self.video_recorder.functional

    def start_video_recorder(self) -> None:
        self.close_video_recorder()
        self._start(f"episode-{self.episode_id}" if self._episode_trigger else f"step-{self.step_id}")
        self.video_recorder.capture_frame()

    def close_video_recorder(self) -> None:
        self.video_recorder.close()

    def close(self) -> None:
        self.close_video_recorder()
        super().close()
