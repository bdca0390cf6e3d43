"""A program that tries one all-reduce: `python trial.py BACKEND DEVICE FILE RANK SIZE SECONDS`."""

import signal
import sys


def main(backend: str, device: str, file: str, rank: str, size: str, seconds: str) -> None:
    signal.alarm(int(seconds))  # This ends it even if its rank is gone.
    import torch
    from torch import distributed

    if device != "cpu":
        torch.cuda.set_device(device)
    distributed.init_process_group(backend, store=distributed.FileStore(file, -1), rank=int(rank), world_size=int(size))
    ones = torch.ones(2**20, device=device)
    distributed.all_reduce(ones)
    if not (ones == int(size)).all():
        sys.exit("its sum was wrong")
    distributed.destroy_process_group()


if __name__ == "__main__":
    main(*sys.argv[1:])
