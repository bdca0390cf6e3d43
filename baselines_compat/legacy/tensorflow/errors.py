"""The error for what only TensorFlow can build."""

NEEDS_GRAPH = (
    "belongs to a TensorFlow graph. Run pip install 'baselines-compat[tensorflow]', and start the script with "
    "python -m baselines_compat. Or pass a torch module's class, as in policy_kwargs={'cnn_extractor': YourModule}."
)


class NeedsGraph(NotImplementedError):
    """Only TensorFlow can build what the script asks for. With the extra, whoever catches this has it do so."""
