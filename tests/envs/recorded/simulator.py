"""Prints what mujoco-py gives for a small model. `simulator.json` is its output with mujoco-py on MuJoCo 2.1."""

import json

import mujoco_py
import numpy as np
from mujoco_py.generated import const

# Global coordinates, a range without a limit, and attributes and a number that today's MuJoCo rejects.
XML = """
<!-- A comment -- before the declaration -->
<?xml version="1.0"?>
<mujoco>
  <compiler coordinate="global" angle="degree"/>
  <option collision="predefined" mpr_iterations="40"><flag sensornoise="disable"/></option>
  <size nstack="30000"/>
  <default class="top"><joint damping=".1"/><geom type="box" size=".05 .1 .15"/></default>
  <worldbody>
    <body name="arm" pos="0 0 1" euler="20 30 40" childclass="top">
      <joint name="shoulder" pos="0 .1 1" axis="0 1 0" range="-1 1"/>
      <geom name="upper" pos=".2 0 1" axisangle="1 0 0 30"/>
      <body name="hand" pos="0.13/2 0 .1">
        <inertial pos=".5 0 1" mass="2" diaginertia=".1 .2 .25" euler="0 10 0"/>
        <joint name="wrist" type="ball" pos=".4 0 1"/>
        <site name="tip" pos=".6 0 1" euler="5 0 0"/>
        <camera name="eye" pos="0 -1 1" xyaxes="1 0 0 0 0 1"/>
      </body>
      <body><joint name="slider" type="slide" pos="0 0 1" axis="1 0 0"/><geom pos="0 .3 1" euler="0 0 25"/></body>
    </body>
    <body name="lead" mocap="true" pos="1 1 1"/>
    <body name="load" pos="1 1.1 1"><joint name="loose" type="free" pos="1 1.1 1"/><geom pos="1 1.1 1"/></body>
  </worldbody>
  <equality>
    <weld body1="lead" body2="load"/>
    <connect body1="arm" body2="world" anchor="0 .5 1" active="false"/>
  </equality>
  <actuator><motor name="motor" joint="shoulder" ctrlrange="-.1 .1"/></actuator>
  <sensor><jointpos name="angle" joint="shoulder"/></sensor>
</mujoco>
"""


def record():
    model = mujoco_py.load_model_from_xml(XML)
    sim = mujoco_py.MjSim(model, nsubsteps=5)
    data = sim.data
    found = {"anchor": model.eq_data[1, :3].copy(), "weld": model.eq_data[0, :].copy(), "frames": model.body_pos}
    model.eq_data[0, :] = [0, 0, 0, 1, 0, 0, 0]
    data.set_mocap_quat("lead", [0.8, 0.6, 0, 0])
    data.set_joint_qvel("wrist", [1, 2, 3])
    data.ctrl[:] = 3
    for _ in range(8):
        sim.step()
    mass = np.zeros(model.nv**2)
    mujoco_py.cymj._mj_fullM(model, mass, data.qM)
    jacobian = np.zeros(3 * model.nv)
    mujoco_py.functions.mj_jacSite(model, data, jacobian, np.zeros(3 * model.nv), model.site_name2id("tip"))
    found.update(state=sim.get_state().flatten(), mass=mass, jacobian=jacobian, box=const.GEOM_BOX)
    found.update(addresses=[model.get_joint_qpos_addr("wrist"), model.get_joint_qvel_addr("loose")])
    for name in "body_xpos body_xquat body_xvelp geom_xvelr site_jacp".split():
        found[name] = getattr(data, name)
    for name, fields in {
        "hand": "body_xmat body_xipos body_ximat body_xvelr body_jacr",
        "upper": "geom_xpos geom_xmat geom_xvelp",
        "tip": "site_xpos site_xmat site_xvelp site_jacp",
        "eye": "camera_xpos camera_xmat",
        "slider": "joint_qpos joint_qvel joint_xaxis",
        "loose": "joint_qpos",
        "lead": "mocap_pos",
        "angle": "sensor",
    }.items():
        found.update({f"{field} of {name}": getattr(data, "get_" + field)(name) for field in fields.split()})
    numbers = {name: np.round(value, 5).tolist() for name, value in found.items()}
    return {"names": [list(model.body_names), [model.body_id2name(3)], list(model.actuator_names)], **numbers}


if __name__ == "__main__":
    print(json.dumps(record()))
