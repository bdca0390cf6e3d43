"""mujoco-py 1.50 to 2.1, on today's `mujoco`, with 0.5's `MjModel` and the columns of its `model.data`."""

from baselines_compat.legacy.names.unsupported import INTERNAL

VERSION = "2.0.2.13"
_HOME = "envs.suites.mujoco_py"
_CLASSES = {
    f"{_HOME}.models": "PyMjModel load_model_from_mjb load_model_from_path load_model_from_xml",
    f"{_HOME}.sim": "MjModel MjSim MjSimPool MjSimState MujocoException PyMjData ignore_mujoco_warnings",
    f"{_HOME}.viewers": "GlfwContext GlfwError MjRenderContext MjRenderContextOffscreen MjViewer "
    "MjRenderContextWindow=MjViewer MjViewerBasic=MjViewer",
    "!is not offered. Call sim.render() for each picture.": "MjBatchRenderer MjRenderPool RenderPool",
}

MODULES: dict[str, dict[str, str]] = {
    "": _CLASSES | {f"{_HOME}.functions": "const functions", "legacy.names.mujoco_py": "get_version"},
    "{mjcore,mjrenderpool,mjsim,mjtypes,mjviewer,version}": {"@mujoco_py": "*"},
    "builder": {"@mujoco_py": "*", f"{_HOME}.functions": "cymj=functions"},
    "cymj": _CLASSES | {f"{_HOME}.functions": "__getattr__=function"},
    "generated.const": {f"{_HOME}.functions": "__getattr__=constant"},
    "mjlib": {
        "!was MuJoCo 1.3's C library. mujoco_py.functions has today's, which take a model and its data.": "mjlib"
    },
    "modder": {
        "!is not offered. Assign to the model's arrays, such as geom_rgba, light_pos or cam_pos.": "BaseModder "
        "CameraModder LightModder MaterialModder TextureModder"
    },
    "utils": {INTERNAL: "discover_mujoco rec_assign rec_copy remove_empty_lines"},
}


def get_version() -> str:
    return VERSION
