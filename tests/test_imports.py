import graphlib

import grimp

from baselines_compat import _finder
from baselines_compat.legacy.era import children
from baselines_compat.legacy.names import tables
from tests.helpers import run


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions, and those for type checking alone, count too."""
    graph = grimp.build_graph("baselines_compat", "launchers", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("baselines_compat.training.trainer") < order.index("launchers.job.job")


def test_nothing_that_the_finder_loads_imports_it():
    """The finder loads modules by their names, where the test above cannot see it."""
    graph = grimp.build_graph("baselines_compat", cache_dir=None)
    assert graph.find_modules_that_directly_import("baselines_compat._finder") == {"baselines_compat"}


def test_the_finder_agrees_with_what_it_loads():
    """It repeats these, since importing them would slow every start of Python."""
    assert (_finder.ROOTS, _finder._RUNNER, _finder._ERA) == (tables.ROOTS, children.RUNNER, children.ERA)


def test_what_a_launchers_worker_imports_loads_no_torch():
    script = (
        "import sys, launchers.job.envs, launchers.run_atari, launchers.run_robotics; print('torch' in sys.modules)"
    )
    assert run("-c", script) == "False\n"
