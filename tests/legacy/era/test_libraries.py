"""Restored functions of libraries that take too long to import in a script of their own."""

import torch

from baselines_compat.legacy.era import libraries, versions


def test_symeig_reads_the_upper_triangle():
    values, vectors = libraries.symeig(torch.tensor([[2.0, 1.0], [9.0, 2.0]]), eigenvectors=True)
    assert torch.allclose(vectors @ torch.diag(values) @ vectors.T, torch.tensor([[2.0, 1.0], [1.0, 2.0]]))
    assert torch.allclose(values, torch.tensor([1.0, 3.0]))
    assert libraries.symeig(torch.eye(2)).eigenvectors.numel() == 0


def test_version_numbers_compare_by_their_parts():
    assert versions.LooseVersion("1.15.0rc2").version == [1, 15, 0, "rc", 2]
    assert "1.9" < versions.LooseVersion("1.15") <= versions.LooseVersion("1.15.0") != "1.15"
    assert versions.StrictVersion("1.15b1") < "1.15" == versions.StrictVersion("1.15.0")
