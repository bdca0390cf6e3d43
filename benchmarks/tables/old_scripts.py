"""`benchmarks/old_script.py` with each algorithm, beside the old stack."""

from functools import partial

from benchmarks.measure import PYTHONS, figure
from benchmarks.table import Row, Table

STEPS = {
    **{"PPO2": 6400, "PPO1": 6400, "A2C": 5000, "DQN": 4000, "TRPO": 6144},
    **{"ACER": 4000, "ACKTR": 8000, "GAIL": 4096, "pretrain": 175_000},
    **{"SAC": 2000, "TD3": 2000, "DDPG": 2000, "HER-bits": 4000, "PPO2-Breakout": 3072},
}


def script(stack: str, case: str):
    return PYTHONS[stack] and partial(figure, PYTHONS[stack], "benchmarks/old_script.py", case, STEPS[case])


def tables():
    yield Table(
        "An old script", "The old stack", [Row(case, script("ours", case), script("old", case)) for case in STEPS]
    )
