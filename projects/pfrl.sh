# shellcheck shell=bash
project pfnet/pfrl efb9056
[[ -z ${INSTALL:-} ]] || python -m launchers.install . ipython ipykernel ipywidgets

trains n_updates examples/quickstart/quickstart.ipynb
