"""Scores from playing the runs' models. The ranks split the episodes, and each run's folder keeps its own."""

import argparse
import contextlib
import dataclasses
import functools
import hashlib
import json
from collections.abc import Iterator
from typing import Any

from tqdm import tqdm

from baselines_compat.checkpoints.run_folder import library_versions
from baselines_compat.parallel.exits import together
from baselines_compat.parallel.world import World
from baselines_compat.support import files
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once
from launchers.evaluate import modules, summary
from launchers.evaluate.player import Player, in_rounds
from launchers.evaluate.subject import Subject, open_subject
from launchers.evaluate.summary import Episode
from launchers.presets.atari import protocol_fields
from launchers.presets.games import HUMAN_FRAMES, USUAL_SKIP, game_of
from launchers.report.reading.result import Result

VERSION = 2
# Episodes differ in length, so each rank plays several before it waits for the others.
_EPISODES_PER_ROUND = 10
_versions = functools.cache(library_versions)


def playing_flags(args: argparse.Namespace) -> dict[str, Any]:
    """All that decides how an episode goes. Their number does not, so a longer evaluation builds on a shorter."""
    names = ("seed", "epsilon", "horizon", "deterministic", "protocol", "imports", "wrappers", "without")
    return {name: getattr(args, name) for name in names} | protocol_fields(vars(args))


class Cache:
    """The episodes that one model has played in one way. Deleting it costs only the time to play them again."""

    def __init__(self, result: Result, subject: Subject, flags: dict[str, Any]) -> None:
        assert result.model is not None
        digests = [hashlib.sha256(result.model.read_bytes()).hexdigest(), subject.digest]
        self._key = {"format": VERSION, "env": result.env_id, "files": digests, "flags": flags, "versions": _versions()}
        name = hashlib.sha256(json.dumps(self._key, sort_keys=True).encode()).hexdigest()[:16]
        self._path = result.folder / "evaluations" / f"{name}.json"
        self.is_kept = not (flags["imports"] or flags["wrappers"])  # The user's code may change between reports.
        self.episodes: list[Episode] = []
        if self.is_kept:
            with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
                self.episodes = list(json.loads(self._path.read_bytes())["episodes"])

    def save(self) -> None:
        if not self.is_kept:
            return
        try:
            self._path.parent.mkdir(exist_ok=True)
            with files.replacing(self._path, "w", follow_symlinks=False) as file:
                json.dump(self._key | {"episodes": self.episodes}, file, indent=2)
        except OSError as error:
            say_once(f"Some runs' episodes cannot be kept for the next report: {error.strerror}.")


@contextlib.contextmanager
def _naming_model(result: Result) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{result.model} cannot be played. {error}") from None


def _subject(result: Result, flags: dict[str, Any]) -> Subject:
    assert result.model is not None
    # A launcher's model knows its envs, which may be several.
    env = None if "launcher" in result.settings else result.env_id
    statistics = result.statistics and str(result.statistics)
    return open_subject(result.model, argparse.Namespace(**flags, env=env, vec_normalize=statistics))


def _frame_limit(env_id: str, horizon: int | None) -> int | None:
    """A game with a human score gets the human's time, unless the user's horizon asks for more."""
    return HUMAN_FRAMES if game_of(env_id) and (horizon or 0) * USUAL_SKIP <= HUMAN_FRAMES else None


def _player(result: Result, flags: dict[str, Any]) -> Player:
    ways = {name: flags[name] for name in ("seed", "epsilon", "horizon", "deterministic")}
    return Player(_subject(result, flags), **ways, frames=_frame_limit(result.env_id, flags["horizon"]))


def _caches(results: list[Result], flags: dict[str, Any]) -> list[Cache]:
    """This opens every model, so one that cannot be opened is refused before any is played."""
    caches, parts = [], set()
    for result in results:
        with _naming_model(result):
            subject = _subject(result, flags)
        caches.append(Cache(result, subject, flags))
        parts |= subject.parts
    if results and (idle := sorted({*modules.wrappers_named(flags["wrappers"]), *flags["without"]} - parts)):
        raise UserError(f"No model has a wrapper {idle[0]} that --wrapper or --without could change.")
    return caches


def evaluate(results: list[Result], args: argparse.Namespace, world: World) -> None:
    """Give rank 0's results their scores. All ranks call this together, and the others with none."""
    flags = playing_flags(args)
    with together(world):
        caches = _caches(results, flags)
    # Each episode that is still to be played, as the index of its result and its own number.
    due = [(at, episode) for at, cache in enumerate(caches) for episode in range(len(cache.episodes), args.episodes)]
    shared, tasks = world.broadcast(([dataclasses.replace(result, curve=None) for result in results], due))
    player = functools.lru_cache(maxsize=1)(lambda at: _player(shared[at], flags))

    def play(task: tuple[int, int]) -> Episode:
        at, episode = task
        with _naming_model(shared[at]):
            return player(at).play(shared[at].env_id, episode)

    if due:
        kept = " What is played is kept, so a report that is stopped loses little." * caches[0].is_kept
        say_once(f"Playing {len(due):,} episodes.{kept}")
    with tqdm(desc="Playing", total=len(due), unit="episode", leave=False, disable=None if due else True) as bar:
        for played in in_rounds(world, tasks, play, _EPISODES_PER_ROUND):
            for (at, _), episode in played:
                caches[at].episodes.append(episode)
            for at in {at for (at, _), _ in played}:
                caches[at].save()
            bar.update(len(played))
    for result, cache in zip(results, caches, strict=True):
        episodes = cache.episodes[: args.episodes]
        is_long = any(episode.get("frames", 0) > HUMAN_FRAMES for episode in episodes)
        result.has_long_game = is_long and _frame_limit(result.env_id, args.horizon) is None
        mean = summary.summarise(episodes)
        result.score, result.episodes, result.cut_by_horizon = mean["mean"], mean["episodes"], mean["cut_by_horizon"]
