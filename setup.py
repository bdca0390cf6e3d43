import sys
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_py import build_py

STARTER = "baselines_compat.pth"
SCORES = "launchers.report.published.data"


class BuildWithOldNames(build_py):
    """Puts the finder's .pth file and the editors' stubs into site-packages, from plain and editable wheels alike."""

    def run(self) -> None:
        super().run()
        target = Path(self.get_finalized_command("install").install_lib if self.editable_mode else self.build_lib)
        self.copy_file(STARTER, str(target / STARTER))
        sys.path.insert(0, str(Path(__file__).parent))
        from baselines_compat.legacy.names import stubs

        stubs.write(target)


setup(
    packages=[*find_packages(include=["baselines_compat*", "launchers*"]), "launchers.sbatch", SCORES],
    # `python -m launchers.slurm --script NAME` prints these.
    package_dir={"launchers.sbatch": "slurm"},
    package_data={
        "baselines_compat": ["py.typed", "*.pyi"],
        "launchers.sbatch": ["*.sh"],
        SCORES: ["*"],
    },
    # Without a compiler, Python and numpy do the same work. A fused multiply-add would not round as OpenCV does.
    ext_modules=[
        Extension(
            "baselines_compat.support._pixels",
            ["baselines_compat/support/_pixels.c"],
            extra_compile_args=["-O3", "-ffp-contract=off", "-fno-math-errno"],
            optional=True,
        ),
        Extension(
            "baselines_compat.legacy.era._operators", ["baselines_compat/legacy/era/_operators.c"], optional=True
        ),
    ],
    cmdclass={"build_py": BuildWithOldNames},
)
