"""Where a rank's network runs."""

import re

import torch

from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once


def choose_device(name: str, local_rank: int, is_small: bool = False) -> torch.device:
    """`auto` and `cuda` deal the node's GPUs out to its ranks.

    `auto` takes the CPU where there are none, and for a small network, whose results then need no GPU to repeat.
    """
    if name == "auto" and is_small:
        return torch.device("cpu")
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", name):
        raise UserError(f"There is no device {name!r}. Use auto, cpu, cuda or cuda:N.")
    # `device_count` asks NVML, which also counts GPUs whose driver is too old for this torch.
    gpus = torch.cuda.device_count() if name != "cpu" and torch.cuda.is_available() else 0
    if name in ("auto", "cpu") and not gpus:
        return torch.device("cpu")
    index = int(name.partition(":")[2] or local_rank % max(gpus, 1))
    if index >= gpus:
        raise UserError(
            f"The device {name} is missing: torch {torch.__version__} sees {gpus} GPUs here. "
            "Use --device cpu, or ask for a GPU (sbatch --gres=gpu:1)."
        )
    if problem := _start(index):
        problem = f"torch {torch.__version__} cannot use the GPU cuda:{index} ({problem})"
        if name != "auto":
            raise UserError(f"{problem}. Use --device cpu, or a build of torch that fits this GPU and its driver.")
        say_once(f"{problem}, so the network runs on the CPU.")
        return torch.device("cpu")
    # Two runs must agree, and TF32 would round a thousand times coarser than the CPU does.
    torch.backends.cudnn.deterministic = True
    torch.backends.cudnn.allow_tf32 = False
    return torch.device("cuda", index)


def _start(index: int) -> str | None:
    """Returns what is wrong with a GPU. `is_available` also holds for one that is taken, or too old for this torch."""
    try:
        torch.cuda.set_device(index)
        torch.ones(1, device=f"cuda:{index}").item()
    except RuntimeError as error:
        return str(error).strip().partition("\n")[0]
    return None
