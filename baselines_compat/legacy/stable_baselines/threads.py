"""Whether a script has chosen torch's number of threads.

torch does not record that, and its default is no guide: under `mpirun` it can be 1, whatever cores a rank has.
"""

import contextlib
import linecache
import sys
from collections.abc import Iterator

import torch

from baselines_compat.networks.base import Network
from baselines_compat.parallel import cores
from baselines_compat.support.user_code import is_users_module


def _script_mentions(word: str) -> bool:
    files = [getattr(module, "__file__", "") for name, module in list(sys.modules.items()) if is_users_module(name)]
    return any(word in line.partition("#")[0] for file in files if file for line in linecache.getlines(file))


_THREADS_AT_IMPORT = torch.get_num_threads()
_MAY_BE_SET_ALREADY = _script_mentions("set_num_threads")


def threads_set_by_script() -> int | None:
    threads = torch.get_num_threads()
    return threads if _MAY_BE_SET_ALREADY or threads != _THREADS_AT_IMPORT else None


def threads_for(network: Network, n_cpu_tf_sess: int | None) -> int:
    return network.threads(n_cpu_tf_sess or threads_set_by_script() or cores.core_share())


@contextlib.contextmanager
def using_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
