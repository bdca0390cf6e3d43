"""Episodes' results, as lines and as JSON."""

import math
import statistics
from typing import Any

VERSION = 1
MAX_EPISODES = 10**6
Episode = dict[str, Any]


def line(played: Episode) -> str:
    cut = ", cut by the horizon" * played["cut_by_horizon"] + ", ended by its time limit" * played["cut_by_time_limit"]
    return f"{played['env']} episode {played['episode']}: return {played['return']:.8g} in {played['steps']} steps{cut}"


def summarise(episodes: list[Episode]) -> dict[str, Any]:
    """The standard error is None for one episode."""
    returns = [played["return"] for played in episodes]
    error = statistics.stdev(returns) / math.sqrt(len(returns)) if len(returns) > 1 else None
    summary = {"episodes": len(returns), "mean": statistics.fmean(returns), "standard_error": error}
    summary["cut_by_horizon"] = sum(played["cut_by_horizon"] for played in episodes)
    if any("success" in played for played in episodes):
        summary["success_rate"] = statistics.fmean(played.get("success", False) for played in episodes)
    return summary


def summary_line(env_id: str, summary: dict[str, Any]) -> str:
    error = "" if summary["standard_error"] is None else f" +/- {summary['standard_error']:.3g} (standard error)"
    success = f", success rate {summary['success_rate']:.3g}" if "success_rate" in summary else ""
    counts = f"episodes {summary['episodes']}, cut by the horizon {summary['cut_by_horizon']}"
    return f"{env_id}: mean return {summary['mean']:.6g}{error}{success}, {counts}"
