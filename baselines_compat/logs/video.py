"""Videos that a browser plays, made with no display."""

import json
import os
import tempfile
import weakref
from pathlib import Path
from typing import Any

import numpy as np

from baselines_compat.envs.error import Error
from baselines_compat.support import audit, notices


class VideoRecorder:
    """Each `capture_frame` adds what `env` shows to an mp4. `close` writes a `.meta.json` beside it."""

    _STATE_KEYS = "env enabled metadata empty path metadata_path frames_per_sec"
    # These belong to the process that began to film.
    _encoder: Any = None
    _finish: Any = None
    _shape: tuple[int, ...] = ()

    def __init__(
        self,
        env: Any,  # An env or a vector env, which lies in a higher layer.
        path: str | os.PathLike | None = None,
        metadata: dict[str, Any] | None = None,
        enabled: bool = True,
        base_path: str | os.PathLike | None = None,
    ) -> None:
        self.env, self.enabled, self.metadata = env, enabled, dict(metadata or {})
        self.empty = True
        if enabled and "rgb_array" not in env.metadata.get("render.modes", []):
            notices.say_once(f"{env} does not list 'rgb_array' in metadata['render.modes'], so it gets no video.")
            self.enabled = False
        if not self.enabled:
            return
        if path is not None and base_path is not None:
            raise Error("Give either path or base_path, not both.")
        self.path = os.fspath(path or f"{base_path or os.path.join(tempfile.mkdtemp(), 'video')}.mp4")
        if not self.path.endswith(".mp4"):
            raise Error(f"A video's path must end in .mp4, unlike {self.path!r}.")
        notices.require("imageio_ffmpeg", "render")
        self.metadata_path = self.path.removesuffix(".mp4") + ".meta.json"
        self.frames_per_sec = env.metadata.get("video.frames_per_second", 30)
        Path(self.path).parent.mkdir(parents=True, exist_ok=True)
        Path(self.metadata_path).touch()  # An unwritable folder fails here, and not inside ffmpeg.

    @property
    def functional(self) -> bool:
        return self.enabled

    def capture_frame(self) -> None:
        if self.enabled:
            self.add_frame(self.env.render(mode="rgb_array"))

    def add_frame(self, frame: np.ndarray) -> None:
        frame = np.asarray(frame)
        if frame.ndim != 3 or frame.shape[2] not in (3, 4) or frame.dtype != np.uint8:
            raise Error(f"A frame must be RGB bytes, not {frame.dtype} of shape {frame.shape}.")
        if self._encoder is None:
            self._start(frame.shape)
        if frame.shape != self._shape:
            raise Error(f"The frames changed shape from {self._shape} to {frame.shape}.")
        self._encoder.send(np.ascontiguousarray(frame[..., :3]))

    def _start(self, shape: tuple[int, ...]) -> None:
        if not self.empty:
            notices.say_once(f"{self.path} was being filmed at the checkpoint, and now begins there.")
        self.empty, self._shape = False, shape
        ffmpeg = notices.require("imageio_ffmpeg", "render")
        # H.264 keeps one colour for four pixels, so small pictures are doubled. Its sides must be even.
        zoom = 2 if max(shape) <= 320 else 1
        scale = f"scale=iw*{zoom}:ih*{zoom}:flags=neighbor+accurate_rnd+full_chroma_int:out_color_matrix=bt709"
        filters = f"{scale},pad=ceil(iw/2)*2:ceil(ih/2)*2"
        colours = ["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"]
        audit.announce_child(self.path, weakref.WeakMethod(self._cut))
        self._encoder = ffmpeg.write_frames(
            os.path.abspath(self.path),
            (shape[1], shape[0]),
            fps=self.frames_per_sec,
            quality=None,
            macro_block_size=1,
            ffmpeg_log_level="error",
            output_params=["-vf", filters, "-crf", "20", "-preset", "veryfast", "-movflags", "+faststart", *colours],
        )
        self._encoder.send(None)
        described = self.metadata | {
            "content_type": "video/mp4",
            "encoder_version": {"backend": "ffmpeg", "version": ffmpeg.get_ffmpeg_version()},
        }
        # Old scripts often never close their recorder.
        self._finish = weakref.finalize(self, _finish, self._encoder, self.metadata_path, described)

    def _cut(self) -> None:
        """The next frame begins the file anew."""
        self._finish()
        self._encoder = None

    def close(self) -> None:
        if self.enabled and self._encoder is None:
            _finish(None, self.metadata_path, self.metadata | {"content_type": "video/mp4", "empty": True})
        elif self.enabled:
            self._finish()
        self.enabled = False


def _finish(encoder: Any, metadata_path: str, metadata: dict[str, Any]) -> None:
    if encoder is not None:
        encoder.close()
        audit.announce_written(metadata_path.removesuffix(".meta.json") + ".mp4")
    Path(metadata_path).write_text(json.dumps(metadata))
