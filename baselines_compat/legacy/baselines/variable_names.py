"""From baselines' names of variables to stable-baselines', which `get_parameters` has."""

import re
from collections.abc import Callable, Collection, Mapping

import numpy as np

from baselines_compat.support.errors import UserError

Arrays = Mapping[str, np.ndarray]
Renames = list[tuple[str, str | Callable[[re.Match], str]]]

_UNUSED = re.compile(
    r"/(Adam|RMSProp)(_\d+)?:0$|beta\d_power|MovingAv|param_noise|perturbed_q_func|adaptive_q_func|^oldpi/|_stats/"
)
_STATISTICS = r"(runningsum|runningsumsq|count):0$"
_TOWERS = {"pol": "pi", "vf": "vf"}
# Each list is applied in turn.
_OF_MPI_POLICIES: Renames = [
    (rf"^x_model/(obfilter/)?{_STATISTICS}", r"input/obs_rms/\2:0"),
    (r"^x_model/(.*)/(kernel|W):0$", r"x_model/\1/w:0"),
    (r"^x_model/(.*)/bias:0$", r"x_model/\1/b:0"),
    (r"^x_model/(pol|vf)/?fc(\d+)/", lambda found: f"model/{_TOWERS[found[1]]}_fc{int(found[2]) - 1}/"),
    (r"^x_model/(pol/)?logstd", "model/pi/logstd"),
    (r"^x_model/(pol/?final|(pol/)?logits)/", "model/pi/"),
    (r"^x_model/(vf/?final|(vf/)?value)/", "model/vf/"),
    (r"^x_model/(?:pol/)?(vf/)?l(\d)/", r"model/\1c\2/"),
    (r"^x_model/(?:pol/)?(vf/)?lin/", r"model/\1fc1/"),
]
_OF_NETWORKS: Renames = [
    (r"^\w+_model/pi/(c\d|fc1)/", r"model/\1/"),
    (r"^\w+_model/pi/(ln)?lstm/", "model/lstm1/"),
    (r"^\w+_model/(pi|vf)/mlp_", r"model/\1_"),
    (r"^\w+_model/", "model/"),
    (rf"^model/{_STATISTICS}", r"input/obs_rms/\1:0"),
]
_OF_DEEPQ: Renames = [
    (r"^deepq/q_func/", "deepq/model/"),
    (r"^deepq/target_q_func/", "deepq/target_q_func/model/"),
    (r"convnet/Conv_?(\d*)/([wb])\w+", lambda found: f"action_value/c{int(found[1] or 0) + 1}/{found[2]}"),
    (r"^(deepq.*/model)/(c\d|fc1)/", r"\1/action_value/\2/"),
]
_OF_DDPG: Renames = [
    (r"^(obs|ret)_rms/", r"input/\1_rms/"),
    (r"^ddpg/main/", "model/"),
    (r"^ddpg/target/", "target/"),
    (r"^target_(actor|critic)/", r"target/\1/"),
    (r"^(actor|critic)/", r"model/\1/"),
    (r"/actor/", "/pi/"),
    (r"/(critic|Q)/", "/qf/"),
    (r"/(?:mlp_fc|dense_|_)(\d+)/", r"/fc\1/"),
    (r"/w:0$", "/kernel:0"),
    (r"/b:0$", "/bias:0"),
    (r"/output/", "/qf_output/"),
]
_LSTM_ORDER = "wx gx bx wh gh bh b gc bc".split()
_BRANCH_ORDERS = [order.split() for order in ("pi_fc vf_fc vf/ pi/", "pi_fc pi/w pi/b vf_fc vf/ pi/logstd")]


def _substituted(name: str, renames: Renames) -> str:
    for pattern, replacement in renames:
        name = re.sub(pattern, replacement, name)
    return name


def _renamed_in_ddpg(name: str, own: Arrays, is_early: bool) -> str:
    """The early DDPG numbered its layers as `dense`, `dense_1` and so on. In the final one, `dense` is the last."""
    name = _substituted(name, _OF_DDPG).replace("/dense/", "/fc0/" if is_early else "/pi/")
    head = "/pi/" if "/pi/" in name else "/qf_output/"
    return name if name in own else re.sub(r"/fc\d+/", head, name)


def renamed(name: str, scope: str, own: Arrays, others: Collection[str] = ()) -> str:
    """`own` has the model's parameters, whose names depend on its shape. `others` are the file's names."""
    if scope == "ddpg":
        return _renamed_in_ddpg(name, own, is_early="actor/dense_1/kernel:0" in others)
    if scope != "deepq":
        name = re.sub(f"^{re.escape(scope)}/", "x_model/", name)
    name = _substituted(name, _OF_MPI_POLICIES + _OF_NETWORKS + _OF_DEEPQ)
    return name if name in own else name.replace("pi_fc", "shared_fc")


def _statistics_of_her(dumped: Arrays) -> dict[str, np.ndarray]:
    """HER kept those of observations and of goals apart."""
    if "ddpg/o_stats/count:0" not in dumped:
        return {}
    joined = {
        f"input/obs_rms/running{total}:0": np.hstack([dumped[f"ddpg/{part}_stats/{total}:0"] for part in "og"])
        for total in ("sum", "sumsq")
    }
    return joined | {"input/obs_rms/count:0": dumped["ddpg/o_stats/count:0"]}


def _shaped(array: np.ndarray, like: np.ndarray | None) -> np.ndarray:
    """A convolution's bias lay along another axis in some networks."""
    return array.reshape(like.shape) if like is not None and np.squeeze(array).shape == like.squeeze().shape else array


def from_dump(dumped: Arrays, scope: str, own: Arrays) -> dict[str, np.ndarray]:
    found = {renamed(name, scope, own, dumped): array for name, array in dumped.items() if not _UNUSED.search(name)}
    found |= _statistics_of_her(dumped)
    return {name: _shaped(array, own.get(name)) for name, array in found.items()}


def for_own_graph(dumped: Arrays | list[np.ndarray], own: Arrays, source: object) -> dict[str, np.ndarray]:
    """A script's own variables have kept their names, and their order."""
    if not isinstance(dumped, list):
        named = {re.sub(*_OF_DDPG[0], name): array for name, array in dumped.items()}
        return {name: named[name] for name in own if name in named}
    if len(dumped) != len(own):
        raise UserError(f"{source} was not saved from this network: it has {len(dumped)} arrays, and not {len(own)}.")
    return dict(zip(own, dumped, strict=True))


def from_list(arrays: list[np.ndarray], own: Arrays, source: object) -> dict[str, np.ndarray]:
    """The early ppo2 and a2c saved no names. The shapes tell which release's order the arrays are in."""
    shapes = [array.squeeze().shape for array in arrays]
    trunk = [name for name in own if re.match(r"model/(c\d|fc1)/", name)]
    trunk += [name for part in _LSTM_ORDER if (name := f"model/lstm1/{part}:0") in own]
    for order in _BRANCH_ORDERS:
        names = trunk + [name for start in order for name in own if name.startswith(f"model/{start}")]
        if [own[name].squeeze().shape for name in names] == shapes:
            return {name: _shaped(array, own[name]) for name, array in zip(names, arrays, strict=True)}
    raise UserError(f"{source} was not saved from this network: its list of arrays has other shapes.")
