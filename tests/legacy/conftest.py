import pytest

from baselines_compat.algorithms.base import Algorithm
from baselines_compat.algorithms.on_policy import OnPolicy


@pytest.fixture
def scripted_actions(monkeypatch):
    """For tests that feed `sample` recorded actions. On a GPU, recording the step would use up some of those."""

    def taped(self, method, *arguments):
        return method(*arguments) if method == self._choose else Algorithm.taped(self, method, *arguments)

    monkeypatch.setattr(OnPolicy, "taped", taped)
