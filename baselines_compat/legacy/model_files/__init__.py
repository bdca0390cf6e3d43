"""Files that the old stack saved, read without running any code from them."""
