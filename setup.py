from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["baselines_compat*", "launchers*"]), "launchers.sbatch"],
    # `python -m launchers.slurm --script NAME` prints these.
    package_dir={"launchers.sbatch": "slurm"},
    package_data={"baselines_compat": ["py.typed"], "launchers.sbatch": ["*.sh"]},
    # The one place from which both plain and editable wheels put a file straight into site-packages.
    data_files=[("../purelib", ["baselines_compat.pth"])],
)
