import numpy as np
import pytest

from launchers.presets.games import game_of, human_normalized
from launchers.report.aggregates import aggregates, profile

# Five runs on each of 26 games. The expected values are rliable 1.2.0's, whose intervals have other random draws.
GAMES = list(np.random.RandomState(0).lognormal(0, 1, (5, 26)).T)
RLIABLE = {
    "median": (1.692817591105, 1.2977, 2.0348),
    "mean": (1.911467575672, 1.5925, 2.2505),
    "iqm": (1.236811686282, 1.0122, 1.5087),
}
RLIABLE_PROFILE = [(0.769231, 0.7, 0.8308), (0.561538, 0.4769, 0.6308), (0.307692, 0.2308, 0.3846)]


def test_the_aggregates_and_the_profile_are_rliables():
    for name, estimate in aggregates(GAMES).items():
        assert estimate.value == pytest.approx(RLIABLE[name][0], abs=1e-11)
        assert estimate == pytest.approx(RLIABLE[name], abs=0.005)
    np.testing.assert_allclose(profile(GAMES, np.array([0.5, 1, 2])), RLIABLE_PROFILE, atol=0.01)


def test_a_run_that_only_equals_a_threshold_is_not_above_it():
    shares = profile([np.array([0.0, 0.0, 1.0, 2.0])], np.array([0.0, 1.0, 2.0]))
    assert [share.value for share in shares] == [0.5, 0.25, 0]


def test_runs_are_resampled_within_their_games():
    steady = aggregates([np.zeros(2), np.ones(3), np.full(3, 5.0)])
    assert steady == {"median": (1, 1, 1), "mean": (2, 2, 2), "iqm": pytest.approx((1.5, 1.5, 1.5))}
    assert aggregates([np.array([1.0]), np.array([2.0, 4.0])])["mean"] == (2, None, None)


def test_any_family_of_ids_is_normalised():
    ids = ["PongNoFrameskip-v4", "ALE/Pong-v5", "Pong-v0", "PongDeterministic-v4", "Pong-ramNoFrameskip-v4"]
    assert set(map(game_of, ids)) == {"Pong"} and not game_of("CartPole-v0") and not game_of("Adventure-v4")
    assert [human_normalized("Pong", score) for score in (-20.7, 14.6)] == [0, 1]
