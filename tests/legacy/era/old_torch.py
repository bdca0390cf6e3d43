"""Habits of torch 0.2 to 1.4. The numbers are torch 1.4's, where it still had the habit. It runs under the runner."""

import numpy as np
import pytest
import torch
from torch import distributions, nn, tensor
from torch.autograd import Variable


def close(found, expected):
    torch.testing.assert_close(found, tensor(expected), atol=1e-4, rtol=0, check_dtype=False)


def a_loss_has_a_first_element():
    loss = (nn.Parameter(tensor([1.0, 2.0])) * 2).sum()
    found = [loss.data[0], loss.cpu().data[0], loss.data.cpu()[0], loss.data.cpu().numpy()[0]]
    assert found == [6.0] * 4 and {type(number) for number in found} == {float}
    assert loss.data.shape == loss.data.numpy().shape == () and (loss.data, 0)[0].ndim == 0
    assert torch.atleast_1d(loss.data)[0] == 6 and [5, 7][0 + tensor(1).data] == 7
    with pytest.raises(IndexError):
        loss.data[1]
    close(torch.cat([loss, loss]).data, [6, 6])
    loss.backward(torch.FloatTensor([-1]))
    close(torch.Tensor([tensor([1.0]), tensor([2.0])]), [1, 2])


def one_action_is_drawn():
    chances = tensor([[0.0, 1.0]])
    assert chances.multinomial().tolist() == torch.multinomial(chances).tolist() == [[1]]
    assert torch.normal(means=tensor([3.0]), std=tensor([0.0])) == 3 and len(torch.linspace(0, 1)) == 100


def no_gradient_comes_through_what_was_volatile():
    for reshape in (torch.clone, torch.squeeze):
        weight = nn.Parameter(torch.ones(1))
        target = reshape(weight * Variable(tensor([5.0]), volatile=True))
        target.volatile = False
        (weight - target).sum().backward()
        assert weight.grad == 1


def masks_are_bytes():
    done = torch.ByteTensor([np.True_, np.False_])
    values = tensor([1.0, 2.0])
    close(values.masked_fill(done, 7), [7, 2])
    close(torch.masked_select(values, done), [1])
    values[done] = 0.0
    close(values, [0, 2])
    close(values[1 - (values > 1)], [0])
    assert np.arange(2)[np.True_].shape == (1, 2)


def layouts_do_not_matter():
    frames = torch.arange(4.0)[None]
    frames[:, :-1] = frames[:, 1:]
    close(frames, [[1, 2, 3, 3]])
    features = nn.Conv2d(3, 4, 1)(torch.rand(2, 5, 5, 3).permute(0, 3, 1, 2))
    assert features.view(2, -1).equal(features.contiguous().view(2, -1))
    close(nn.BCELoss()(tensor([[0.5], [0.2]]), tensor([0.0, 1])), 1.1513)
    with pytest.raises(ValueError, match="target size"):
        nn.BCELoss()(tensor([0.5]), tensor([0.0, 1]))


def algebra_has_its_old_results():
    close(torch.lstsq(tensor([2.0, 2, 1]), tensor([[2.0, 0], [0, 4], [1, 1]]))[0], [[0.9048], [0.4762], [-0.4364]])
    close(torch.gels(tensor([[2.0]]), tensor([[2.0, 1]]))[0], [[0.8], [0.4]])
    solution, factors = tensor([[2.0], [2]]).solve(tensor([[2.0, 1], [3, 4]]))
    close(solution, [[1.2], [-0.4]]), close(factors, [[3, 4], [0.6667, -1.6667]])
    values, vectors = torch.eig(tensor([[0.0, -1], [1, 0]]), True)
    close(values, [[0, 1], [0, -1]]), close(vectors, [[0.7071, 0], [0, -0.7071]])
    close(torch.potrs(tensor([6.0, 7]), torch.potrf(tensor([[4.0, 2], [2, 5]]))), [[1], [1]])
    with pytest.raises(RuntimeError):
        torch.lstsq(torch.ones(2), tensor([[2.0, 0], [0, 0]]))


def a_shared_optimiser_counts_in_ints():
    class SharedAdam(torch.optim.Adam):
        def __init__(self, weight):
            super().__init__([weight], betas=(0, 0.9))
            self.state[weight].update(step=0, exp_avg=torch.zeros(1), exp_avg_sq=torch.zeros(1))

    optimizer = SharedAdam(weight := nn.Parameter(torch.ones(1)))
    torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, verbose=True)
    weight.sum().backward()
    optimizer.step()
    close(weight.data, [0.999])
    close(torch.ones(2).add_(2, tensor([1.0, 2])).addcdiv_(2, tensor([1.0, 2]), tensor([2.0, 2])), [4, 7])


def a_graph_outlasts_a_step():
    optimizer = torch.optim.SGD([weight := nn.Parameter(torch.ones(1))], 1)
    loss = (weight * weight).sum()
    loss.backward(retain_graph=True)
    optimizer.step()
    optimizer.zero_grad()
    loss.backward(retain_graph=True)
    assert weight.grad == -2
    exec("optimizer.step()", {"__file__": "/site-packages/library.py", "optimizer": optimizer})
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()


def distributions_check_only_if_asked():
    close(distributions.Normal(tensor(0.0), 1).log_prob(0.5), -1.0439)
    with pytest.raises(ValueError):
        distributions.Normal(0, -1, validate_args=True)
    with pytest.raises(ValueError):
        exec("Normal(0, -1)", {"__file__": "/site-packages/library.py", "Normal": distributions.Normal})


def todays_tools_still_work():
    close(torch.jit.script(nn.BCELoss())(tensor([0.5]), tensor([1.0])), 0.6931)
    assert iter(torch.utils.data.DataLoader([4])).next() == 4
    flat = torch.jit.trace(lambda x: torch.cat([x.view(-1), x.data.cpu().view(-1)]), torch.ones(1, 1))
    assert flat(torch.ones(1, 1)).tolist() == [1, 1]
