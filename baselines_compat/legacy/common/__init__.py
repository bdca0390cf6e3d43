"""What both old libraries had besides algorithms and TensorFlow code: buffers, schedules, wrappers and helpers."""
