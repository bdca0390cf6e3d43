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

OPERATIONS: dict[str, Operation] = {
    **control.OPERATIONS,
    **convolutions.OPERATIONS,
    **elementwise.OPERATIONS,
    **images.OPERATIONS,
    **indexing.OPERATIONS,
    **matrices.OPERATIONS,
    **normalization.OPERATIONS,
    **reductions.OPERATIONS,
    **sampling.OPERATIONS,
    **shapes.OPERATIONS,
}
