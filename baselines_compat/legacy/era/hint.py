"""Recognises an error of plain `python` that the runner would have prevented, as before the first import of gym."""

import re
import traceback

from baselines_compat.legacy.era import own
from baselines_compat.legacy.era.removed_names import LOST_MODULES, TABLE
from baselines_compat.support.user_code import package_of

_ADVICE = "Run the script with python -m baselines_compat, which"
_GRAPHS = "For a graph, it needs pip install 'baselines-compat[tensorflow]'."
# TensorFlow 2 has these only under `compat.v1`, or not at all.
_TENSORFLOW = re.compile(
    r"No module named 'tensorflow('|\.contrib)|module 'tensorflow[\w.]*' has no attribute|from 'tensorflow[\w.]*' \("
    r"|is not available with Keras 3|is not compatible with eager execution|The Session graph is empty"
)
_PYTHON_2 = re.compile(
    r"Missing parentheses in call to|multiple exception types must be|leading zeros in decimal|cannot be parenthesized"
    r"|inconsistent use of tabs|\braise [\w.]+ *,|<>|\d+L\b"
    r"|name '(xrange|raw_input|unicode|basestring|long|execfile|reduce)' is not defined"
    r"|No module named '(cPickle|cStringIO|StringIO|Queue|ConfigParser|Tkinter|urllib2|__builtin__)'"
    r"|ict' object has no attribute '(iter(items|keys|values)|has_key)'"
)
_CONVERT = (
    "This looks like Python 2, which is not served. Convert it with 2to3, which came with Python up to 3.12,"
    " and check each `/`: between ints, it used to round down."
)


def for_python_2(error: BaseException) -> str | None:
    is_of_language = isinstance(error, SyntaxError | NameError | ImportError | AttributeError)
    return _CONVERT if is_of_language and _PYTHON_2.search(f"{error} {getattr(error, 'text', '')}") else None


def for_error(error: BaseException, has_era: bool = False) -> str | None:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    last_own = max((at for at, frame in enumerate(frames) if own.is_own(frame)), default=None)
    if last_own is None:
        return None
    # The runner helps where the script's line failed, or called the package itself. A library in between is today's.
    called = frames[last_own + 1] if frames[last_own + 1 :] else None
    package = package_of(called.f_globals.get("__name__")) if called else None
    symptom = f"{called.f_code.co_name if called else ''}: {str(error).strip()}"
    if package in (None, "tensorflow", "keras") and _TENSORFLOW.search(symptom):
        return f"Is this written for TensorFlow 1? {_ADVICE} serves that. {_GRAPHS}"
    if has_era:
        return None
    for row in TABLE:
        if not row.symptom and (name := _missing_name(error, row.owner, list(row.targets()))):
            return f"{name} is gone from today's {row.until.split()[0]}. {_ADVICE} puts it back."
        if row.symptom and package in (None, row.owner.partition(".")[0]) and re.search(row.symptom, symptom):
            return f"This may have worked before {row.until}. {_ADVICE} restores the old behaviour."
    return None


def _missing_name(error: BaseException, owner: str, names: list[str]) -> str | None:
    if isinstance(error, ModuleNotFoundError):
        return error.name if error.name in LOST_MODULES and f"{owner}.".startswith(f"{error.name}.") else None
    if not isinstance(error, AttributeError | ImportError):
        return None
    for name in names:
        of_any = (
            f"'({owner}|{owner.rpartition('.')[2]})' (object )?has no attribute '{name}'|name '{name}' from '{owner}'"
        )
        if re.search(f"{of_any}|`(np.)?{name}` was removed" if owner.startswith("numpy") else of_any, str(error)):
            return f"{owner}.{name}"
    return None
