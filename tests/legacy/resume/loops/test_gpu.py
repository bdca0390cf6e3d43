"""A loop whose tensors and random stream are on a GPU."""

import pytest
import torch

from tests.helpers import run
from tests.legacy.resume.loops.scripts import COMMAND, steps_of, write

BODY = """
import torch
torch.manual_seed(0)
network = torch.nn.Sequential(torch.nn.Linear(4, 300), torch.nn.Dropout(), torch.nn.Linear(300, 300)).cuda()
memory = torch.nn.LSTM(300, 8).cuda()
optimizer = torch.optim.Adam([*network.parameters(), *memory.parameters()])
replay, ring = [], torch.zeros(50_000, 4, device="cuda")
for turn in range(30):
    ring[turn] = torch.randn(4, device="cuda")
    replay += [ring[turn] + item for item in range(100)]
    loss = memory(network(torch.stack(random.sample(replay, 8))))[0].square().mean()
    loss.backward()
    if turn % 4 == 3:
        optimizer.step(), optimizer.zero_grad()
    work(loss.item(), ring.sum().item())
"""


@pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no GPU.")
def test_a_loop_on_a_gpu_ends_as_an_undisturbed_one(tmp_path):
    calm = run("-m", "baselines_compat", "old.py", cwd=write(tmp_path / "calm", BODY))
    command = ("-m", "baselines_compat", *COMMAND)
    run(*command, cwd=write(tmp_path, BODY), env={"AT": "14", "STOP": "SIGTERM"}, status=143)
    resumed = run(*command, cwd=tmp_path)
    assert steps_of(resumed) == [*range(15, 31)] and resumed.split()[-1] == calm.split()[-1], resumed
