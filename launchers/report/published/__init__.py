"""Published scores, and which of them a cell or a curve of ours may be compared with."""
