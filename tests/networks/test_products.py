"""oneDNN's products are torch's own, to any derivative, and give way to whatever acts on `functional.linear`."""

import pytest
import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from baselines_compat.networks import products
from baselines_compat.networks.layers import Mlp, glorot


@pytest.fixture(autouse=True)
def calls(monkeypatch):
    """The products that oneDNN makes. It has kernels for CPUs without AVX-512 too, so every machine tests them."""
    if not torch.backends.mkldnn.is_available():
        pytest.skip("This torch has no oneDNN.")
    made, product = [], products._product
    monkeypatch.setattr(products, "_HAS_KERNELS", True)
    monkeypatch.setattr(products, "_product", lambda *arguments: made.append(1) or product(*arguments))
    return made


def tensors(dtype=torch.float32):
    stream = torch.Generator().manual_seed(0)
    shapes = [(95, 300), (110, 300), (110,)]
    return [(torch.randn(shape, generator=stream) / 4).to(dtype).requires_grad_() for shape in shapes]


def derivatives(linear, inputs):
    outputs = linear(*inputs)
    first = torch.autograd.grad(outputs.tanh().sum(), inputs, create_graph=True)
    second = torch.autograd.grad(sum(gradient.square().sum() for gradient in first), inputs)
    return outputs, *first, *second


LAYOUTS = {
    "plain": lambda x: x,
    "transposed": lambda x: x.T.contiguous().T,
    "with gaps": lambda x: x.repeat(1, 2)[:, ::2],
    "inside another": lambda x: functional.pad(x, (1, 2, 3, 4))[3:-4, 1:-2],
    "one row for all": lambda x: x[:1].expand_as(x),
}


@pytest.mark.parametrize("lay_out", LAYOUTS.values(), ids=LAYOUTS)
def test_values_and_two_derivatives_are_those_of_double_precision(calls, lay_out):
    found = derivatives(lambda x, weight, bias: products.linear(lay_out(x), lay_out(weight), bias), tensors())
    plain = lambda x, weight, bias: functional.linear(lay_out(x), lay_out(weight), bias)  # noqa: E731
    assert len(calls) == 9
    for ours, exact in zip(found, derivatives(plain, tensors(torch.float64)), strict=True):
        torch.testing.assert_close(ours.double(), exact, rtol=0, atol=1e-5 * exact.abs().max().item())


def test_the_gradient_of_a_plain_sum_is_right_without_a_bias(calls):
    x, weight, _ = tensors()
    products.linear(x, weight).sum().backward()
    assert len(calls) == 3
    torch.testing.assert_close(x.grad, weight.sum(0).expand_as(x))
    torch.testing.assert_close(weight.grad, x.sum(0).expand_as(weight))


@pytest.mark.parametrize(("width", "rows", "by_onednn"), [(256, 256, 1), (256, 1, 0), (64, 4096, 0)])
def test_only_a_large_layer_with_a_large_batch_takes_it(calls, width, rows, by_onednn):
    Mlp(width, [width], glorot, "relu")(torch.ones(rows, width))
    assert len(calls) == by_onednn


def test_a_function_mode_such_as_kfacs_sees_the_layer():
    seen = []

    class Watcher(TorchFunctionMode):
        def __torch_function__(self, func, types, args=(), kwargs=None):
            seen.append(func)
            return func(*args, **(kwargs or {}))

    inputs = tensors()
    with Watcher():
        products.linear(*inputs)
    assert functional.linear in seen


def test_torchs_own_ways_to_change_a_layer_are_honoured(calls, monkeypatch):
    x, weight, bias = tensors()
    with torch.autocast("cpu", torch.bfloat16):
        assert products.linear(x, weight, bias).dtype == torch.bfloat16
    assert products.linear(*tensors(torch.float64)).dtype == torch.float64
    each = torch.func.vmap(products.linear, (0, None, None))(torch.stack([x, -x]), weight, bias)
    torch.testing.assert_close(each[1], functional.linear(-x, weight, bias))
    with torch.autograd.forward_ad.dual_level():
        dual = products.linear(torch.autograd.forward_ad.make_dual(x, x), weight, bias)
        torch.testing.assert_close(torch.autograd.forward_ad.unpack_dual(dual).tangent, x @ weight.T)
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
    products.linear(x, weight, bias)
    assert not calls


def test_a_wrong_shape_is_refused():
    x, weight, bias = tensors()
    with pytest.raises(RuntimeError, match="shapes cannot be multiplied"):
        products.linear(x[:, 1:], weight, bias)


def test_few_numbers_of_rows_serve_all_counts():
    rows = {count: products.usual_rows(count) for count in range(1, 8193)}
    assert all(count <= usual <= count * 1.125 for count, usual in rows.items())
    assert len(set(rows.values())) < 100
