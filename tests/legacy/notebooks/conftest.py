import json

from tests.legacy.resume.conftest import script  # noqa: F401


def write(path, text):
    """A notebook with these cells, which lines of dashes part."""
    code = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
    cells = [{"cell_type": "markdown", "metadata": {}, "source": "# Title"}]
    cells += [code | {"source": cell.splitlines(keepends=True)} for cell in text.split("\n--\n")]
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 2}))
    return path
