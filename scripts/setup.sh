# Sourced by the other scripts: `set_up [EXTRAS]` makes and activates .venv, with the project and an MPI.
# shellcheck shell=bash

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# Open MPI refuses root, and more ranks than cores, unless told otherwise. MPICH ignores these.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

set_up() {
    if [[ ! -e .venv/bin/activate ]]; then
        "${PYTHON:-python3}" -m venv .venv
        .venv/bin/pip install --quiet --upgrade pip
    fi
    # shellcheck disable=SC1091
    source .venv/bin/activate
    echo "Installing into .venv"
    pip install --quiet --constraint scripts/constraints.txt --editable ".${1:+[$1]}"
    if ! command -v mpirun >/dev/null ||
        ! python -c 'from baselines_compat.parallel import library; library.name()' 2>/dev/null; then
        echo "This machine has no MPI, so MPICH goes into .venv"
        pip install --quiet mpich
        hash -r
    fi
}

# A second environment, which sees all of .venv's packages and adds the tensorflow extra. Call `set_up` first.
TENSORFLOW=.venv/with-tensorflow
set_up_tensorflow() {
    local packages='import sysconfig; print(sysconfig.get_path("purelib"))'
    python -m venv --without-pip "$TENSORFLOW"
    echo "import site; site.addsitedir('$(python -c "$packages")')" >"$("$TENSORFLOW/bin/python" -c "$packages")/base.pth"
    # Installing the project itself would rebuild its extension under the tests that are running.
    python -I -c 'import importlib.metadata as m; print(*m.requires("baselines-compat"), sep="\n")' |
        sed -n 's/; *extra == "tensorflow[-a-z]*"$//p' |
        "$TENSORFLOW/bin/python" -m pip install --quiet --no-compile --requirement /dev/stdin
    # This compiles only what is imported, which is a small part.
    env -u PYTHONDONTWRITEBYTECODE "$TENSORFLOW/bin/python" -c 'from baselines_compat.legacy.tensorflow import api; api.load()'
}
