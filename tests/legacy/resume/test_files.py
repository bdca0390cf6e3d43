"""A script's files are as an undisturbed run leaves them, and nobody else's are touched."""

import gzip
import json
import os
import random
import shutil
import tempfile
import textwrap
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

# Each turn ends with a checkpoint if its number is even. ACTS has code to run in certain turns, or at the top.
SCRIPT = """
import json, os, signal, sys
from pathlib import Path
from baselines_compat.legacy.resume.files import ScriptFiles
from baselines_compat.support import audit

os.makedirs("state", exist_ok=True)

def act(when):
    exec(json.loads(os.environ["ACTS"]).get(str(when), ""), globals())

def kill(number=signal.SIGKILL):
    os.kill(os.getpid(), number)

def save():
    state, losses = files.capture()
    print(*losses, sep="\\n", end="", file=sys.__stdout__)
    with audit.unseen():
        Path("state/.saved").write_text(json.dumps([turn + 1, state]))
    files.keep_only([state])

first, state = json.loads(Path("state/.saved").read_text()) if os.path.exists("state/.saved") else (0, None)
files = ScriptFiles(Path(os.environ.get("STORE", "state")), 0, sys.path[0])
files.begin(rewind=state is not None and "OWN_WAY" not in os.environ)
if state is None:
    files.caught_up()
# TOP
act("top")
if state is not None:
    files.restore(state)
    act("jump")
    files.caught_up()
for turn in range(first, 8):
# TURN
    act(turn)
    if turn % 2 == 0:
        save()
# END
"""
WRITERS = {
    "appended": ("", "with open('log', 'a') as file: print(turn, file=file)", ""),
    "locked": (
        "import fcntl",
        "with open('locked', 'a+') as file: fcntl.lockf(file, fcntl.LOCK_EX); file.write('x')",
        "",
    ),
    "header": ("Path('table').write_text('turn\\n')", "open('table', 'a').write(f'{turn}\\n')", ""),
    "held": (
        "held = open('held', 'w'); print('top', file=held)",
        "print(turn, file=held, flush=turn > 4)",
        "held.close()",
    ),
    "held to append": ("more = open('more', 'ab', 0); more.write(b'top')", "more.write(bytes([turn]))", ""),
    "in place": (
        "slots = open('slots', 'w+b'); slots.write(bytes(20)); slots.seek(2)",
        "slots.write(bytes([turn + 1])); slots.read(1); slots.flush()",
        "slots.close()",
    ),
    "logging": (
        "import logging; logging.basicConfig(filename='logged', level=0, force=True); logging.info('top')",
        "logging.info(turn)",
        "",
    ),
    "stdout": ("sys.stdout = open('printed', 'w')", "print(turn, flush=True)", ""),
    "gzip": ("import gzip; zipped = gzip.open('rows.gz', 'wt')", "print('row', turn, file=zipped)", "zipped.close()"),
    "read and rewritten": (
        "assert not os.path.exists('sum'); Path('sum').write_text('0')",
        "Path('sum').write_text(str(int(Path('sum').read_text()) + turn))",
        "",
    ),
    "renamed": (
        "Path('names').write_text('')",
        "Path('new').write_text(Path('names').read_text() + str(turn)); os.replace('new', 'names')",
        "",
    ),
    "rotated": (
        "run = f'runs/{len(os.listdir(\"runs\"))}'; os.makedirs(run); Path(run, 'm-1').write_text('first')",
        "os.rename(f'{run}/m{turn - 1}', f'{run}/m{turn}'); os.mkdir(f'{run}/d{turn}'); open(f'{run}/x{turn}', 'x')",
        "",
    ),
    "linked": (
        "os.symlink('-', 'last')",
        "to = os.readlink('last'); os.remove('last'); os.symlink(to + '+', 'last')",
        "",
    ),
    "tree": (
        "import shutil; os.makedirs('tree/in'); Path('tree/in/n').write_text('x')",
        "n = Path('tree/in/n').read_text(); shutil.rmtree('tree'); "
        "os.makedirs('tree/in'); Path('tree/in/n').write_text(n + 'y')",
        "",
    ),
    "copied": (
        "Path('best').write_text('x')",
        "Path('next').write_text(Path('best').read_text() + 'y'); os.utime('next', (1, 1)); "
        "shutil.copy2('next', 'best')",
        "",
    ),
    "torch": (
        "import torch; torch.save(torch.zeros(1), 'net.pt')",
        "torch.save(torch.load('net.pt') + 1, 'net.pt')",
        "Path('net').write_text(str(torch.load('net.pt'))); os.remove('net.pt')",
    ),
    "numpy": ("import numpy as np; np.save('a', np.zeros(9))", "np.save('a', np.load('a.npy') + turn)", ""),
    "the user's": ("seen = Path('given').read_text()", "Path('given').write_text(seen + str(turn))", ""),
    "logger": (
        "from baselines_compat.logs.formats import JSONOutputFormat; rows = JSONOutputFormat('rows.json')",
        "rows.writekvs({'turn': turn})",
        "rows.close()",
    ),
}


def tree(folder):
    def content(path):
        if path.is_symlink():
            return os.readlink(path)
        return None if path.is_dir() else (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes())

    paths = (path for path in folder.rglob("*") if path.relative_to(folder).parts[0] != "state")
    return {str(path.relative_to(folder)): content(path) for path in paths}


def raw_tree(folder):
    paths = (path for path in folder.rglob("*") if path.relative_to(folder).parts[0] != "state")
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in paths}


@pytest.fixture
def project(script, tmp_path):
    class Project:
        def __init__(self, *writers, name="project"):
            self.path = tmp_path / name
            (self.path / "runs").mkdir(parents=True)
            (self.path / "given").write_text("given")
            top, turn, end = map("\n".join, zip(*(WRITERS.get(writer, writer) for writer in writers), strict=True))
            text = SCRIPT.replace("# TOP", top).replace("# TURN", textwrap.indent(turn, "    ")).replace("# END", end)
            (self.path / "old.py").write_text(text)

        def run(self, acts=None, status=0, **env):
            return script(self.path, "old.py", env={"ACTS": json.dumps(acts or {})} | env, status=status)

        def kill(self, when, before=""):
            return self.run({when: f"{before}\nkill()"}, status=-9)

        def text(self, name):
            return (self.path / name).read_text()

    return Project


TURNS = "".join(f"{turn}\n" for turn in range(8))


def test_every_way_of_writing_ends_as_if_undisturbed(project):
    whole, killed = project(*WRITERS, name="whole"), project(*WRITERS)
    whole.run()
    said = [killed.kill(when).err for when in (2, "top", 5, "jump", 6)] + [killed.run().err]
    assert tree(killed.path) == tree(whole.path)
    assert not any(said) and killed.text("log") == TURNS


@pytest.mark.parametrize("when", ["top", "jump"])
@pytest.mark.parametrize("own_way", [{}, {"OWN_WAY": ""}])
def test_a_start_that_does_not_catch_up_leaves_all_as_it_was(project, when, own_way):
    names = ("appended", "header", "held", "held to append", "renamed", "logger") if own_way else WRITERS
    job = project(*names)
    job.kill(6)
    found = raw_tree(job.path)
    job.run({when: "files.put_back(); os._exit(2)"}, status=2, **own_way)
    assert raw_tree(job.path) == found


def test_only_a_read_of_an_earlier_starts_file_counts_as_own_resuming(project):
    job = project("appended", "header")
    job.kill(3)
    reads = "for name in 'given', 'table', 'log': open(name).close(); print(files.has_read_own_output, flush=True)"
    assert job.run({"top": f"{reads}\nkill()"}, status=-9, OWN_WAY="").out.split() == ["False", "False", "True"]


def test_later_files_go_but_later_folders_and_empty_files_stay(project):
    job = project("appended")
    job.kill(3, "os.mkdir('folder'); Path('empty').touch(); Path('later').write_text('x')")
    there = "print(*(name for name in ('folder', 'empty', 'later', 'log') if os.path.exists(name)))"
    assert job.run({"top": there, 3: f"{there}; os.mkdir('folder')"}).out == "folder empty\nfolder empty log\n"


def test_markers_last_through_later_restarts(project):
    job = project("appended")
    (job.path / "flag").touch()
    job.kill(1, "os.mkdir('folder'); Path('empty').touch(); os.remove('flag')")
    job.kill(5)
    job.run()
    assert {"folder", "empty", "flag"} & set(os.listdir(job.path)) == {"folder", "empty"}


# It dies before the file operation of this number, counted from the start of `begin`.
DIE = """
import itertools
count, doom = itertools.count(), int(os.environ.get("DOOM", -1))
changes = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.symlink", "os.utime", "os.link", "os.truncate")
sys.addaudithook(lambda event, _: event in changes and next(count) == doom and kill())
"""


def test_a_kill_at_any_moment_of_a_restart_loses_nothing(project):
    names = ("appended", "header", "held", "renamed", "rotated", "tree", "the user's")
    whole, job = project(*names, name="whole"), project(*names)
    whole.run()
    (job.path / "old.py").write_text(job.text("old.py").replace("first, state = ", DIE + "first, state = "))
    job.kill(4)
    dooms = random.Random(0).choices(range(90), k=int(os.environ.get("KILLS", 20)))
    said = [job.run({4: "kill()"}, status=-9, DOOM=str(doom)).err for doom in dooms] + [job.run().err]
    assert tree(job.path) | {"old.py": ""} == tree(whole.path) | {"old.py": ""} and not any(said)


def test_checkpoints_on_another_file_system(project, tmp_path):
    whole, job = project(*WRITERS, name="whole"), project(*WRITERS)
    whole.run()
    with tempfile.TemporaryDirectory(dir="/dev/shm") as store:
        for when in (4, "top", "jump"):
            job.run({when: "kill()"}, status=-9, STORE=store)
        job.run(STORE=store)
    assert tree(job.path) == tree(whole.path)


@pytest.mark.parametrize("during", [True, False])
def test_a_file_that_another_job_appends_to_has_each_row_once(project, during):
    job = project(("open('log', 'a').write('top\\n')", *WRITERS["appended"][1:]))
    other = "os.system('echo other >> log')"
    job.run({3: other if during else "", 4: "kill()"}, status=-9)
    with open(job.path / "log", "a") as log:
        log.write("another\n")
    found = job.text("log")
    job.kill(3, "assert open('log').read().count('another')")
    job.kill(6)
    job.run()
    assert job.text("log") == found + "5\n6\n7\n"


def test_a_file_that_another_job_holds_open_stays_in_its_place(project):
    job = project("appended")
    job.kill(3)
    with open(job.path / "log", "a") as log:
        job.run()
        log.write("other\n")
    assert job.text("log") == TURNS + "other\n"


def test_a_jump_may_come_after_new_work(project):
    job = project("appended")
    job.kill(3)
    job.run({"top": "files.caught_up(); files.capture()"})
    assert job.text("log") == TURNS


def test_a_damaged_record_is_named_with_the_way_out(project):
    job = project("appended")
    job.kill(3)
    os.truncate(job.path / "state/files-0/table.zip", 50)
    assert "files-0 away" in job.run(status=1).err and job.text("log") == TURNS[:8]
    shutil.rmtree(job.path / "state/files-0")
    assert "are not restored" in job.run().err


def test_edits_between_jobs_are_kept(project):
    job = project("held", ("", "Path('best').write_text(str(turn)) if turn < 4 else None", ""))
    job.kill(5)
    for name in ("held", "best"):
        (job.path / name).write_text("mine")
    assert "held.edited-1" in job.run({"top": "assert Path('best').read_text() == 'mine'"}).err
    assert [job.text(name) for name in ("held", "held.edited-1", "best")] == ["top\n" + TURNS, "mine", "mine"]


def test_what_is_written_in_the_place_of_a_hidden_file_is_kept(project):
    job = project("appended")
    job.kill(3)
    job.kill("top")
    (job.path / "log").write_text("other\n")
    assert "log.edited-1" in job.run().err
    assert (job.text("log"), job.text("log.edited-1")) == (TURNS, "other\n")


def test_a_file_that_jobs_take_turns_to_rewrite_is_not_changed_back(project):
    job = project(("", "Path('given').write_text(Path('given').read_text() + str(turn))", ""))
    job.run({3: "os.system('printf other >> given')", 4: "kill()"}, status=-9)
    job.run()
    assert job.text("given").startswith("given0123other4")


@pytest.mark.parametrize("when", [5, "top"])
def test_a_copy_of_the_project_leaves_the_original_alone(project, tmp_path, when):
    outside = ("", f"open({str(tmp_path / 'outside')!r}, 'a').write('x') if turn < 4 else None", "")
    job = project("appended", "held", "renamed", outside)
    job.kill(4)
    job.kill(when)
    original, found = job.path, raw_tree(job.path)
    job.path = Path(shutil.copytree(original, tmp_path / "copy", copy_function=shutil.copy))
    job.run()
    assert (job.text("log"), job.text("held"), job.text("names")) == (TURNS, "top\n" + TURNS, "01234567")
    assert raw_tree(original) == found


def test_copies_are_made_only_when_needed_and_are_pruned(project):
    job = project(
        ("", "Path('model').write_bytes(bytes([turn]) * 1000); Path(f'm{turn}').write_bytes(bytes(5000))", "")
    )
    job.run()
    assert {path.stat().st_size for path in job.path.glob("state/files-0/copies/*")} == {1000}
    assert len(list(job.path.glob("state/files-0/copies/*"))) <= 3


def test_a_huge_file_that_changes_in_place_is_a_loss(project):
    job = project(("huge = open('huge', 'w+b'); huge.truncate(2**30 + 1)", "", "os.remove('huge')"))
    assert (
        "huge (it may change in place, and is larger than 1 GiB)"
        in job.run({1: "os._exit(0)"}, PYTHONUNBUFFERED="1").out
    )


def test_tensorboard_has_each_step_once(project):
    top = "from torch.utils.tensorboard import SummaryWriter; board = SummaryWriter('tb'); board.add_scalar('x', 0, -1)"
    job = project((top, "board.add_scalar('x', turn, turn); board.flush() if turn % 2 else None", "board.close()"))
    job.kill(3)
    job.kill(5)
    job.run()
    events = EventAccumulator(str(job.path / "tb"), purge_orphaned_data=False).Reload().Scalars("x")
    assert sorted(event.step for event in events) == list(range(-1, 8))


WORKERS = """
import gym
from stable_baselines.common.vec_env import SubprocVecEnv

class Noting(gym.Wrapper):
    def __init__(self, name):
        super().__init__(gym.make("CartPole-v1"))
        self.name, self.held = name, open(name + ".held", "w")

    def note(self, turn):
        print(turn, file=self.held, flush=turn % 2)
        open("log", "a").write(f"{turn}\\n")
        last = Path(self.name).read_text() if turn else ""
        Path(self.name).write_text(f"{last}{turn}\\n")

    def close(self):
        self.held.close()

envs = SubprocVecEnv([lambda: Noting("a"), lambda: Noting("b")], "fork")
"""


def test_the_files_of_forked_workers(project):
    job = project((WORKERS, "envs.env_method('note', turn)", "envs.close()"))
    for turn in (3, 5):
        job.kill(turn)
    job.run()
    assert [job.text(name) for name in ("a", "b", "a.held", "b.held")] == [TURNS] * 4
    assert job.text("log").split() == sorted(TURNS.split() * 2)
