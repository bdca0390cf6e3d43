"""A loop whose replay, and whose workers' arrays, go to chunks."""

from tests.legacy.resume.loops.scripts import COMMAND, steps_of, write

BODY = """
import collections
from stable_baselines.common.vec_env import SubprocVecEnv
class Visits(gym.Wrapper):
    def __init__(self):
        super().__init__(gym.make("CartPole-v1"))
        self.visits = np.zeros(2**15)
    def step(self, action):
        self.visits[-1] += 1
        observation, _, done, info = self.env.step(action)
        return observation, self.visits[-1], done, info
envs = SubprocVecEnv([Visits] * 2, start_method="fork")
envs.reset()
replay, total = collections.deque(maxlen=9000), 0
for turn in range(12):
    replay.extend((np.full(4, turn), reward) for reward in envs.step([0, 1])[1].repeat(1000))
    total += sum(state[0] * reward for state, reward in replay)
    work(turn)
print(total)
"""


def test_a_damaged_chunk_gives_the_checkpoint_before(script, tmp_path):
    calm = script(write(tmp_path / "calm", BODY), "old.py")
    script(write(tmp_path, BODY), *COMMAND, env={"AT": "4", "STOP": "SIGTERM"}, status=143)
    earlier = set(tmp_path.glob("*/*/chunks-0/*"))
    script(tmp_path, *COMMAND, env={"AT": "7", "STOP": "SIGTERM"}, status=143)
    max(set(tmp_path.glob("*/*/chunks-0/*")) - earlier).write_bytes(b"cut off")
    resumed = script(tmp_path, *COMMAND)
    assert earlier and "Falling back" in resumed.err and steps_of(resumed.out) == [*range(5, 13)]
    assert resumed.out.split()[-1] == calm.out.split()[-1]
