"""Linear algebra, on the last two axes."""

from typing import Literal

import torch
from torch import Tensor

from baselines_compat.tf_graphs.operations.operation import Operation


def matmul(a: Tensor, b: Tensor, *, transpose_a: bool, transpose_b: bool) -> Tensor:
    return torch.matmul(a.mT if transpose_a else a, b.mT if transpose_b else b)


def batch_matmul(a: Tensor, b: Tensor, *, adj_x: bool, adj_y: bool) -> Tensor:
    return matmul(a, b, transpose_a=adj_x, transpose_b=adj_y)


def einsum(*operands: Tensor, equation: str) -> Tensor:
    return torch.einsum(equation, *operands)


def bias_add(x: Tensor, bias: Tensor, *, data_format: Literal["NHWC", "NCHW"]) -> Tensor:
    return torch.add(x, bias if data_format == "NHWC" else bias.reshape(-1, *[1] * (x.ndim - 2)))


def band_part(x: Tensor, lower: int, upper: int) -> Tensor:
    x = x if lower < 0 else x.triu(-lower)
    return x if upper < 0 else x.tril(upper)


def _require_main_diagonal(offset: int, *sizes: int) -> None:
    if offset != 0 or any(size != -1 for size in sizes):
        raise ValueError("only the main diagonal of a matrix of its own size is translated")


def diagonal_matrix(diagonal: Tensor, offset: int, rows: int, columns: int, padding: Tensor) -> Tensor:
    _require_main_diagonal(offset, rows, columns)
    return set_diagonal(padding.expand(*diagonal.shape, diagonal.shape[-1]), diagonal, offset)


def diagonal_part(x: Tensor, offset: int, padding: Tensor) -> Tensor:
    _require_main_diagonal(offset)
    return x.diagonal(0, -2, -1)


def set_diagonal(x: Tensor, diagonal: Tensor, offset: int) -> Tensor:
    _require_main_diagonal(offset)
    return x.contiguous().diagonal_scatter(diagonal, 0, -2, -1)


def tensor_diagonal(x: Tensor) -> Tensor:
    shape = x.shape[: x.ndim // 2]
    return x.reshape(shape.numel(), -1).diagonal().reshape(shape)


def triangular_solve(matrix: Tensor, right: Tensor, *, lower: bool, adjoint: bool) -> Tensor:
    return torch.linalg.solve_triangular(matrix.mT if adjoint else matrix, right, upper=lower == adjoint)


OPERATIONS = {
    "BatchMatMul": Operation(batch_matmul, 2),
    "BatchMatMulV2": Operation(batch_matmul, 2),
    "BiasAdd": Operation(bias_add, 2),
    "Cholesky": Operation(torch.linalg.cholesky),
    "Diag": Operation(lambda x: x.flatten().diag().view(x.shape * 2)),
    "DiagPart": Operation(tensor_diagonal),
    "Einsum": Operation(einsum, None),
    "MatMul": Operation(matmul, 2),
    "MatrixBandPart": Operation(band_part, 3, static=(1, 2)),
    "MatrixDeterminant": Operation(torch.linalg.det),
    "MatrixDiagPartV3": Operation(diagonal_part, 3, static=(1,)),
    "MatrixDiagV3": Operation(diagonal_matrix, 5, static=(1, 2, 3)),
    "MatrixInverse": Operation(torch.linalg.inv),
    "MatrixSetDiagV3": Operation(set_diagonal, 3, static=(2,)),
    "MatrixTriangularSolve": Operation(triangular_solve, 2),
}
