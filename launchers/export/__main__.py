"""Write a model of any age, with its normalisation, as a file that opens without this package.

python -m launchers.export runs/hopper --to onnx --output hopper.onnx
"""

import argparse
from pathlib import Path

from baselines_compat.parallel.world import World
from baselines_compat.support import files, notices
from baselines_compat.support.errors import UserError
from launchers.cli import command
from launchers.cli.arguments import new_parser
from launchers.cli.loading import load_torch
from launchers.evaluate.flags import add_opening_flags

_LIBRARIES = {"sb3": ["stable_baselines3"], "onnx": ["onnx", "onnxscript"], "torch": []}
_EPILOG = """The model and its statistics are found as evaluate finds them. The file takes observations that are not
normalised. The env keeps its other wrappers, which the command lists."""


def make_parser() -> argparse.ArgumentParser:
    parser = new_parser("export", __doc__, _EPILOG)
    add = parser.add_argument
    add("model", type=Path, metavar="RUN_OR_MODEL", help="a run folder or a model file")
    targets = "a stable-baselines3 .zip, an ONNX graph, or a .pt2 file for torch.export.load"
    add("--to", choices=list(_LIBRARIES), required=True, help=targets)
    add("--output", type=Path, metavar="FILE", required=True, help="the file to write, which may not replace a model")
    add("--env", help="the env's id, for a model that does not name it")
    add("--vec-normalize", metavar="PATH", help="the statistics, if they are neither in the model nor beside it")
    add_opening_flags(parser)
    return parser


def _check_output(path: Path) -> None:
    from launchers.export.source import is_model

    files.check_output(path, "--output")
    if is_model(path):
        raise UserError(f"--output would replace the model {path}. Name another file.")
    target = path.resolve()
    if target.match("*model.zip") and target.with_name("run.json").exists():
        raise UserError(f"--output {path} would be taken for its run's own model. Name another file.")


def export(args: argparse.Namespace) -> None:
    load_torch()  # Only now, since --help does without it.
    from launchers.export import graph
    from launchers.export.source import open_source

    _check_output(args.output)
    source = open_source(args)
    for library in _LIBRARIES[args.to]:
        notices.require(library, "export")
    if args.to == "sb3":
        from launchers.export import sb3

        content, opener = sb3.model_file(source), f"stable_baselines3.{sb3.class_for(source).__name__}.load"
    elif args.to == "onnx":
        content, opener = graph.onnx_file(source), "onnxruntime.InferenceSession"
    else:
        content, opener = graph.torch_file(source), "torch.export.load"
    with files.output(args.output) as file:
        file.write(content)
    notices.say(f"Wrote {args.output}, for {opener}. {source.describe()}")


def main(world: World) -> None:
    args = command.parse(make_parser(), None, world)
    command.on_first_rank(world, lambda: export(args))


if __name__ == "__main__":
    command.run("export", main)
