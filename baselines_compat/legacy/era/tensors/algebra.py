"""The linear algebra that `torch.linalg` has replaced. The right-hand side came first."""

from collections import namedtuple
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

Eigen = namedtuple("Eigen", "eigenvalues eigenvectors")
Fitted = namedtuple("Fitted", "solution QR")
Solved = namedtuple("Solved", "solution LU")


def symeig(input: Tensor, eigenvectors: bool = False, upper: bool = True) -> Eigen:
    values, vectors = torch.linalg.eigh(input, UPLO="U" if upper else "L")
    return Eigen(values, vectors if eigenvectors else vectors.new_empty(0))


def eig(input: Tensor, eigenvectors: bool = False) -> Eigen:
    """All is real. Of two conjugate vectors, one column has the real part of the first, and the next its imaginary."""
    values, vectors = torch.linalg.eig(input)
    vectors = torch.where(values.imag < 0, -vectors.imag, vectors.real)
    return Eigen(torch.view_as_real(values), vectors if eigenvectors else vectors.new_empty(0))


def lstsq(input: Tensor, A: Tensor) -> Fitted:
    """With more equations than unknowns, further rows follow the solution, whose squares sum to the residual."""
    targets = input.reshape(len(input), -1)
    solution = torch.linalg.lstsq(A, targets, driver="gels").solution
    if len(A) < len(solution):
        return Fitted(solution, torch.geqrf(A.T)[0].T)
    factors, scales = torch.geqrf(A)
    rest = torch.ormqr(factors, scales, targets, transpose=True)[len(solution) :]
    return Fitted(torch.cat([solution, rest]), factors)


def solve(input: Tensor, A: Tensor) -> Solved:
    targets = input[:, None] if input.ndim == 1 else input
    return Solved(torch.linalg.solve(A, targets), torch.linalg.lu_factor(A)[0])


def matrix_rank(input: Tensor, tol: float | None = None, symmetric: bool = False) -> Tensor:
    return torch.linalg.matrix_rank(input, atol=tol, hermitian=symmetric)


def potrf(a: Tensor, upper: bool = True) -> Tensor:
    return torch.linalg.cholesky(a, upper=upper)


def potrs(b: Tensor, u: Tensor, upper: bool = True) -> Tensor:
    return torch.cholesky_solve(b.reshape(len(b), -1), u, upper)


def method(todays: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """Today's methods of these names only raise an error."""
    return globals()[todays.__name__](*args, **options)
