"""mujoco-py's render contexts and viewers. None needs OpenGL until it draws."""

import atexit
import os
import weakref
from typing import Any

import mujoco
import numpy as np

from baselines_compat.envs import display
from baselines_compat.support.errors import UserError

_current: list[Any] = []  # The canvas that drew last, if it is open.


def _close_if_alive(reference: Any) -> None:
    if context := reference():
        context.close()


class MjRenderContext:
    """It draws through gymnasium's viewer."""

    def __init__(
        self, sim: Any, offscreen: bool = True, device_id: int = -1, opengl_backend: Any = None, quiet: bool = False
    ) -> None:
        self.sim, self.offscreen = sim, offscreen
        self._canvas: Any = None
        self.cam, self.vopt, self.pert = mujoco.MjvCamera(), mujoco.MjvOption(), mujoco.MjvPerturb()
        self._markers: list[dict[str, Any]] = []
        self._overlay: dict[int, list[str]] = {}
        self._last: Any = None
        # Looking must not change the run, so the positions are worked out in a copy.
        data = mujoco.MjData(sim.model)
        data.qpos, data.mocap_pos = sim.data.qpos, sim.data.mocap_pos
        mujoco.mj_kinematics(sim.model, data)
        self.cam.lookat, self.cam.distance = np.median(data.geom_xpos, axis=0), sim.model.stat.extent
        sim.add_render_context(self)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_canvas": None}

    def update_sim(self, new_sim: Any) -> None:
        self.close()
        self.sim = new_sim
        new_sim.add_render_context(self)

    def add_marker(self, **marker_params: Any) -> None:
        self._markers.append(marker_params)

    def add_overlay(self, gridpos: int, text1: str, text2: str) -> None:
        lines = self._overlay.setdefault(gridpos, ["", ""])
        lines[:] = f"{lines[0]}{text1}\n", f"{lines[1]}{text2}\n"

    def _canvas_for(self, width: int, height: int) -> Any:
        if not display.available() and "MUJOCO_GL" not in os.environ:
            raise UserError(
                "MuJoCo cannot draw without a display. Set MUJOCO_GL=egl on a machine with a GPU, "
                "or install OSMesa (Debian: libosmesa6; conda-forge: mesalib)."
            )
        from gymnasium.envs.mujoco.mujoco_rendering import OffScreenViewer

        canvas = self._canvas
        if not canvas or width > canvas.con.offWidth or height > canvas.con.offHeight:
            self.close()
            size = self.sim.model.vis.global_
            size.offwidth, size.offheight = max(size.offwidth, width), max(size.offheight, height)
            canvas = self._canvas = OffScreenViewer(self.sim.model, self.sim.data, size.offwidth, size.offheight)
            # MuJoCo shuts EGL down at the exit, and this runs before that.
            atexit.register(_close_if_alive, weakref.ref(self))
        canvas.make_context_current()
        _current[:] = [canvas]
        canvas.viewport = mujoco.MjrRect(0, 0, width, height)
        vars(canvas).update(cam=self.cam, vopt=self.vopt, pert=self.pert, _overlays=self._overlay)
        return canvas

    @property
    def scn(self) -> Any:
        return self._canvas_for(1, 1).scn

    def render(
        self, width: int | None = None, height: int | None = None, camera_id: Any = None, segmentation: bool = False
    ) -> None:
        size = self.sim.model.vis.global_
        width, height = width or size.offwidth, height or size.offheight
        canvas = self._canvas_for(width, height)
        if not self.sim.data.geom_xmat.any():  # Nothing has placed the bodies yet.
            self.sim.forward()
        if self.sim.render_callback:
            self.sim.render_callback(self.sim, self)
        for marker in self._markers:
            box = {"type": mujoco.mjtGeom.mjGEOM_BOX, "size": np.full(3, 0.1)}
            canvas.add_marker(**box | marker | {"mat": np.ravel(marker.get("mat", np.eye(3)))})
        pictures = canvas.render("rgbd_tuple", camera_id, segmentation)
        self._last = (width, height, segmentation), [picture[::-1] for picture in pictures]

    def read_pixels(self, width: Any, height: Any, depth: bool = True, segmentation: bool = False) -> Any:
        """The picture, upside down."""
        if not self._last or self._last[0] != (width, height, segmentation):
            MjRenderContext.render(self, width, height, None, segmentation)
        colours, depths = (np.array(picture) for picture in self._last[1])
        return (colours, depths) if depth else colours

    def close(self) -> None:
        """The collector may call this while another context draws, so that one is made current again."""
        canvas, self._canvas = self._canvas, None
        if canvas:
            canvas.make_context_current()
            canvas.con.free()
            canvas.free()
            _current[:] = [other for other in _current if other is not canvas]
            for other in _current:
                other.make_context_current()

    __del__ = close


class MjRenderContextOffscreen(MjRenderContext):
    def __init__(self, sim: Any, device_id: int = -1) -> None:
        super().__init__(sim)


class MjViewer(MjRenderContext):
    """A window that shows frames. It takes no keys or mouse."""

    def __init__(self, sim: Any) -> None:
        super().__init__(sim, offscreen=False)

    def render(self) -> None:  # type: ignore[override]
        self._last = None
        display.show(lambda: self.read_pixels(640, 480, depth=False)[::-1])
        self._markers.clear()
        self._overlay.clear()

    finish = MjRenderContext.close


class GlfwError(RuntimeError):
    """Scripts catch it where there is no display. Here a viewer then shows nothing."""


class GlfwContext:
    """Scripts made one so that drawing off screen would work. Nothing needs it now."""

    def __init__(self, offscreen: bool = False, quiet: bool = False) -> None:
        self.offscreen = offscreen
