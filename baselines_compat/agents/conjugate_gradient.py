"""Solving a linear system from products alone. Importing it does not load torch."""

from collections.abc import Callable
from typing import Any


def conjugate_gradient(
    f_ax: Callable[[Any], Any], b_vec: Any, cg_iters: int = 10, residual_tol: float = 1e-10, verbose: bool = False
) -> Any:
    """An `x` for which `f_ax(x)` is near `b_vec`, where `f_ax` is linear, symmetric and positive."""
    solution, residual, direction, error = 0 * b_vec, b_vec, b_vec, b_vec @ b_vec
    for _ in range(cg_iters):
        product = f_ax(direction)
        length = error / (direction @ product)
        solution, residual = solution + length * direction, residual - length * product
        before, error = error, residual @ residual
        direction = residual + error / before * direction
        if error < residual_tol:
            break
    return solution
