"""Scripts with loops of their own. Each calls `work`, which sends the signal $STOP at the step $AT."""

PRELUDE = """
import hashlib, itertools, os, random, signal, sys, time
import gym, numpy as np
from tqdm import tqdm, trange

random.seed(1), np.random.seed(1)
steps, digest = 0, ""
env = gym.make("CartPole-v1")
env.seed(1), env.reset()

def work(*values):
    global steps, digest
    steps += 1
    observation, _, done, _ = env.step(random.randrange(2))
    if done:
        env.reset()
    digest = hashlib.sha1(repr((digest, values, observation, np.random.rand())).encode()).hexdigest()
    print(f"step {steps}\\n", end="")
    with open("log.txt", "a") as log:
        print(steps, digest, file=log)
    if str(steps) == os.environ.get("AT"):
        signal.raise_signal(signal.Signals[os.environ["STOP"]])
"""

SHAPES = {
    "a while at the top": """
total = 0
while steps < 30:
    total += random.random()
    work(total)
else:
    work("else", total)
""",
    "a method, inside with and try": """
class Agent:
    def train(self, rate):
        scores = []
        with open("scores.txt", "w") as file:
            try:
                for episode in itertools.count(5):
                    rate *= 0.9
                    scores.append(rate)
                    print(episode, file=file)
                    work(episode, scores)
                    if episode == 34:
                        break
                else:
                    work("never")
            finally:
                work(rate)
        work(open("scores.txt").read())
Agent().train(1.0)
""",
    "enumerate and tqdm": """
for index, item in enumerate(tqdm([random.random() for _ in range(15)]), 3):
    work(index, item)
bar = trange(15)
for turn in bar:
    bar.set_description(str(index))
    work(turn, item)
""",
    "seeds, with closures and a return": """
def train(seed):
    stream, best = np.random.RandomState(seed), 0
    def note(score):
        nonlocal best
        best = max(best, score)
    for turn in range(99):
        note(stream.rand())
        work(seed, best)
        if turn == 9:
            return best
results = {}
for seed in range(3):
    results[seed] = train(seed)
work(results)
""",
    "seeds from a generator": """
def train(seed):
    for turn in range(10):
        work(seed, turn)
    return turn
work([train(seed) for seed in (2 * half for half in range(3))])
""",
    "a generator that trains": """
def episodes(rate):
    for episode in range(40):
        rate *= 0.9
        yield episode, rate
def pairs():
    last = None
    for item in episodes(1.0):
        yield last, item
        last = item
total = 0
for number, pair in enumerate(pairs(), 5):
    total += number
    work(number, pair, total)
    if number == 34:
        break
""",
    "a long deque, a temperature and a late log": """
import collections, logging, torch
log_alpha = torch.zeros(1, requires_grad=True)
optimizer, alpha = torch.optim.Adam([log_alpha], 0.1), 1.0
items = collections.deque(range(20000))
for item in items:
    if item == 0:
        logging.getLogger("late").addHandler(logging.FileHandler("late.txt"))
    logging.getLogger("late").error(item)
    optimizer.zero_grad()
    (alpha * item + log_alpha).sum().backward()
    optimizer.step()
    alpha = log_alpha.exp()
    work(alpha.item())
    if item == 30:
        break
work(open("late.txt").read())
""",
    "a list that grows": """
tasks = [0, 1]
for task in tasks:
    work(task)
    if len(tasks) < 15:
        tasks.append(random.random())
del tasks[2:]
for number, task in enumerate(tasks):
    work(number, task)
    if len(tasks) < 15:
        tasks.append(random.random())
""",
    "iterators that the turns draw from too": """
numbers, letters = itertools.count(), iter("abcdefghijklmnopqrstuvwxyz0123")
for number in numbers:
    work(number, next(numbers))
    if number > 26:
        break
for at, letter in enumerate(letters):
    work(at, letter, next(letters))
""",
    "a change of folder and of torch's modes": """
import logging, torch
logging.root.addHandler(logging.FileHandler("early.txt"))
for turn in range(30):
    logging.error(turn)
    if turn == 1:
        os.mkdir("later"), os.chdir("later")
        torch.set_default_dtype(torch.float64), torch.set_grad_enabled(False)
    work(os.path.exists("old.py"), torch.get_default_dtype(), torch.is_grad_enabled())
work(open("log.txt").read(), open("../early.txt").read())
""",
    "a junk variable": """
def main():
    for turn in range(30):
        numbers = (turn * factor for factor in range(9))
        work(next(numbers))
main()
""",
    "a module of the user's": """
open("trainer.py", "w").write('''
level = 0
def train(work):
    global level
    while level < 30:
        level += 1
        work(level)
''')
import trainer
trainer.train(work)
work(trainer.level)
""",
    "a named state": """
from baselines_compat import resumable
def main():
    total, scores = 0, []
    for turn in resumable(range(30), "total", "scores", "work"):
        total += turn
        scores.append(total)
        work(scores)
    work(total)
main()
""",
}
COMMAND = ("--checkpoint-dir", "state", "old.py")


def write(folder, body):
    folder.mkdir(exist_ok=True)
    (folder / "old.py").write_text(PRELUDE + body + "print(f'result {digest}\\n', end='')\n")
    return folder


def steps_of(output):
    return [int(line.split()[1]) for line in output.splitlines() if line.startswith("step ")]
