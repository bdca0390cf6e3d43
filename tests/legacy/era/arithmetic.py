"""Prints seeded sums of numpy's numbers, arrays and Python's numbers. arithmetic.expected is from numpy 1.26.4."""

import operator
import random
import sys
import warnings

import numpy as np

warnings.simplefilter("ignore")
INTEGERS = [0, 1, 3, 100, 127, 128, 200, 255, 256, 40000, 70000, 2**31, 2**40, -1, -6, -129, -40000]
FLOATS = [0.1, 0.5, 3.0, -2.7, 1e5, 1e39]
DTYPES = "bool uint8 uint8 uint8 int8 int16 uint16 int32 uint32 int64 float16 float32 float32 float64".split()
OPERATORS = "add sub mul truediv floordiv mod and_ or_ xor eq ne lt ge iadd isub imul itruediv ifloordiv".split()
FUNCTIONS = {name: getattr(operator, name) for name in OPERATORS}
FUNCTIONS.update((name, getattr(np, name)) for name in "add subtract multiply maximum minimum less".split())
FUNCTIONS.update(
    divmod=lambda a, b: divmod(a, b)[1],
    shift=lambda a, b: (a << 8) + b,
    square=lambda a, b: a**2 + b,
    sum=lambda a, b: sum([a, a, b]),
    clip=lambda a, b: np.clip(a, None, b),
    unit=lambda a, b: np.clip(a, 0, 1) - b,
    power=lambda a, b: a**3 + b,
    halve=lambda a, b: (a >> 1) - b,
    where=lambda a, b: np.where(True, a, b),
)


def operand(stream, forms):
    form, dtype = stream.choice(forms), np.dtype(stream.choice(DTYPES))
    if form == "python":
        return stream.choice(INTEGERS + FLOATS)
    values = np.array([stream.choice(FLOATS[:4] if dtype.kind == "f" else INTEGERS)]).astype(dtype)
    return {"scalar": values[0], "0-d": values.reshape(()), "array": values}[form]


def show(value):
    """An array is in brackets, and one without dimensions has a star."""
    text = repr(value.tolist() if hasattr(value, "dtype") else value)
    return (
        f"{getattr(value, 'dtype', '')}{'*' if isinstance(value, np.ndarray) and not value.ndim else ' '}{text}".strip()
    )


def main(count):
    stream = random.Random(0)
    for _ in range(count):
        name = stream.choice(sorted(FUNCTIONS))
        pair = [operand(stream, ["scalar", "0-d", "array"]), operand(stream, ["python", "python", "scalar", "0-d"])]
        stream.shuffle(pair)
        question = f"{name}({show(pair[0])}, {show(pair[1])})"
        try:
            print(question, "=", show(FUNCTIONS[name](*pair)))
        except (TypeError, ValueError, ArithmeticError):
            print(question, "fails")


if __name__ == "__main__":
    main(int(sys.argv[1]))
