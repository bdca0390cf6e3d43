"""Reads a model that was written for MuJoCo 1.3 to 2.1, with the meaning that it had then."""

import os
import re
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from baselines_compat.support.errors import UserError

# Today's name of each attribute. Those without one set sizes of buffers, or chose among equal ways.
_RENAMED = {
    "option": {"mpr_iterations": "ccd_iterations", "mpr_tolerance": "ccd_tolerance", "apirate": "", "collision": ""},
    "option/flag": {"sensornoise": "", "passive": "spring damper"},
    "size": {"nstack": "", "njmax": "", "nconmax": ""},
    "compiler": {"coordinate": "", "convexhull": ""},
}
# A range alone did not limit anything.
_UNLIMITED = '<default><joint limited="false"/><tendon limited="false"/>'
_UNLIMITED += '<general ctrllimited="false" forcelimited="false"/></default>'
_NUMBERS = re.compile(r"(\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)*")
_UNSET = -9.87654321e9  # Stands for a position that the file does not give.


def read(text: str, folder: str) -> mujoco.MjSpec:
    """`folder` is where the files that the text names lie."""
    root = _parse(text, "The model")
    if root.tag != "mujoco":  # URDF has not changed.
        spec = mujoco.MjSpec.from_string(text)
    else:
        _include(root, folder, set())
        is_global = _setting(root, "compiler", "coordinate") == "global"
        _update(root, is_global)
        spec = mujoco.MjSpec.from_string(ElementTree.tostring(root, "unicode"))
        if is_global:
            _make_local(spec)
    return locate(spec, folder)


def locate(spec: mujoco.MjSpec, folder: str) -> mujoco.MjSpec:
    spec.meshdir, spec.texturedir = os.path.join(folder, spec.meshdir), os.path.join(folder, spec.texturedir)
    return spec


def text_of(path: str) -> str:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read()


def _parse(text: str, name: str) -> Element:
    """MuJoCo allowed dashes in a comment, a late declaration, a bare `&`, and attributes without quotes or spaces."""
    text = re.sub(r"<!--.*?-->|<\?xml.*?\?>", lambda found: "\n" * found[0].count("\n"), text, flags=re.DOTALL)
    text = re.sub(r"&(?!#?\w+;)", "&amp;", text)
    text = re.sub(r"""=\s*(?:("[^"]*"|'[^']*')|([\w.+-]+),?)""", lambda found: f"={found[1] or repr(found[2])} ", text)
    try:
        return ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise UserError(f"{name} is not XML: {error}") from None


def _include(parent: Element, folder: str, seen: set[str]) -> None:
    children: list[Element] = []
    for child in parent:
        if is_file := child.tag == "include":
            path = os.path.normpath(os.path.join(folder, child.get("file", "")))
            if path in seen:
                raise UserError(f"The model includes {path} twice.")
            seen.add(path)
            child = _parse(text_of(path), path)
        _include(child, folder, seen)
        children += child if is_file else [child]
    parent[:] = children


def _setting(root: Element, tag: str, name: str) -> str | None:
    return next((each.get(name) for each in reversed(root.findall(tag)) if name in each.attrib), None)


def _update(root: Element, is_global: bool) -> None:
    collision = _setting(root, "option", "collision")
    for geom in root.iterfind("worldbody//geom") if collision == "predefined" else ():
        geom.attrib.update(contype="0", conaffinity="0")
    for contact in root.iterfind("contact") if collision == "dynamic" else ():
        contact[:] = contact.findall("exclude")
    for path, names in _RENAMED.items():
        for element in root.iterfind(path):
            for old in names.keys() & element.attrib:
                element.attrib.update(dict.fromkeys(names[old].split(), element.attrib.pop(old)))
    top_classes = {default.attrib.pop("class", "main") for default in root.iterfind("default")}
    for element in root.iter():
        for name in ("class", "childclass"):
            if element.get(name) in top_classes:
                element.set(name, "main")
        # Reading stopped at what is no number, such as the slash of "0.13/2 0 0.1" in gym's hopper.
        if (read := _NUMBERS.match(element.get("pos", ""))) and read[0] != read.string.rstrip():
            element.set("pos", " ".join([*read[0].split(), "0", "0", "0"][:3]))
    for body in root.iterfind("worldbody//body") if is_global else ():
        body.attrib.setdefault("pos", f"{_UNSET} 0 0")
    root.insert(0, ElementTree.fromstring(_UNLIMITED))


def _rotate(quat: np.ndarray, vector: np.ndarray) -> np.ndarray:
    result = np.empty(3)
    mujoco.mju_rotVecQuat(result, np.array(vector, float), quat)
    return result


def _make_local(spec: mujoco.MjSpec) -> None:
    """Every position and direction is in the world's frame. Put each into that of its body."""
    frames = {}

    def orientation(part: Any) -> np.ndarray:
        if part.alt.type == mujoco.mjtOrientation.mjORIENTATION_QUAT:
            return part.quat / np.linalg.norm(part.quat)
        return np.array(spec.resolve_orientation(spec.compiler.degree, spec.compiler.eulerseq, part.alt))

    def place(part: Any, origin: np.ndarray, inverse: np.ndarray) -> None:
        mujoco.mju_mulQuat(part.quat, inverse, orientation(part))
        part.alt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT
        part.pos = _rotate(inverse, part.pos - origin)

    def visit(body: Any) -> None:
        origin, inverse = frames[body.name] = body.pos.copy(), orientation(body) * [1, -1, -1, -1]
        for part in (*body.geoms, *body.sites, *body.cameras):
            if np.isnan(getattr(part, "fromto", [np.nan])[0]):
                place(part, origin, inverse)
            else:
                part.fromto = np.concatenate([_rotate(inverse, end - origin) for end in part.fromto.reshape(2, 3)])
        for joint in body.joints:
            joint.pos, joint.axis = _rotate(inverse, joint.pos - origin), _rotate(inverse, joint.axis)
        for light in body.lights:
            light.pos, light.dir = _rotate(inverse, light.pos - origin), _rotate(inverse, light.dir)
        for child in body.bodies:
            visit(child)
            place(child, origin, inverse)

    # Inertial frames do not depend on the tree, so a first compilation gives them in the world's frame.
    unplaced = [body.pos[0] == _UNSET for body in spec.bodies]
    model = spec.copy().compile()
    for index, body in enumerate(spec.bodies):
        if unplaced[index]:
            body.pos, body.quat = model.body_ipos[index], model.body_iquat[index]
        if body.explicitinertial:
            inverse = orientation(body) * [1, -1, -1, -1]
            body.ipos, body.inertia = _rotate(inverse, model.body_ipos[index] - body.pos), model.body_inertia[index]
            mujoco.mju_mulQuat(body.iquat, inverse, model.body_iquat[index])
            body.fullinertia[0], body.ialt.type = np.nan, mujoco.mjtOrientation.mjORIENTATION_QUAT
    visit(spec.worldbody)
    for equality in spec.equalities:
        if equality.type == mujoco.mjtEq.mjEQ_CONNECT:
            origin, inverse = frames[equality.name1]
            equality.data[:3] = _rotate(inverse, equality.data[:3] - origin)
