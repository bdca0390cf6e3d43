"""Each of TensorFlow's operations that we translate, by its type's name."""

from baselines_compat.tf_graphs.operations import (
    control,
    convolutions,
    elementwise,
    images,
    indexing,
    matrices,
    normalization,
    reductions,
    sampling,
    shapes,
)
from baselines_compat.tf_graphs.operations.operation import Operation

_MODULES = (control, convolutions, elementwise, images, indexing, matrices, normalization, reductions, sampling, shapes)
OPERATIONS: dict[str, Operation] = {name: entry for module in _MODULES for name, entry in module.OPERATIONS.items()}
