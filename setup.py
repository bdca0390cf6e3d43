import os

from setuptools import Extension, find_packages, setup
from setuptools.command.build_py import build_py

STARTER = "baselines_compat.pth"


class BuildWithStarter(build_py):
    """Puts the finder's .pth file straight into site-packages, from plain and editable wheels alike."""

    def run(self) -> None:
        super().run()
        target = self.get_finalized_command("install").install_lib if self.editable_mode else self.build_lib
        self.copy_file(STARTER, os.path.join(target, STARTER))


setup(
    packages=[*find_packages(include=["baselines_compat*", "launchers*"]), "launchers.sbatch"],
    # `python -m launchers.slurm --script NAME` prints these.
    package_dir={"launchers.sbatch": "slurm"},
    package_data={"baselines_compat": ["py.typed"], "launchers.sbatch": ["*.sh"]},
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
    cmdclass={"build_py": BuildWithStarter},
)
