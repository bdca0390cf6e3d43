"""Jobs whose scripts have a loop of their own are saved before the time limit, and requeued."""

from tests.helpers import run
from tests.legacy.resume.loops.scripts import steps_of, write

# Each goes on slowly until its job has been requeued.
LOOP = """
for turn in SOURCE:
    work(turn)
    time.sleep(0 if os.environ.get("SLURM_RESTART_COUNT", "SLURM_JOB_ID" not in os.environ) else 0.1)
"""
HANDLER = "signal.signal(signal.SIGUSR1, lambda *_: sys.exit(print('Its own handler')))\n"
PUBLIC = "from baselines_compat import resumable\n" + LOOP.replace("SOURCE", "resumable(range(2000), folder='state')")
OWN_WAY = """
import threading
first = int(open("own.txt").read()) if os.path.exists("own.txt") else 0
threading.Thread(target=lambda: time.sleep(300), daemon=True).start()
try:
    for turn in range(first, 2000):
        time.sleep(0 if first else 0.1)
finally:
    open("own.txt", "w").write(str(turn + 1))
print("From", first > 0)
"""


def test_each_kind_of_script_is_requeued_and_goes_on(cluster, tmp_path):
    plain = LOOP.replace("SOURCE", "range(2000)")
    calm = run("old.py", cwd=write(tmp_path / "calm", plain))
    for name, body in {"plain": plain, "handler": HANDLER + plain, "public": PUBLIC, "own": OWN_WAY}.items():
        write(tmp_path / name, body)
    # USR1 is due 58 s before the limit of a minute, and SLURM may send it up to a minute early.
    script = """
        limit=(--time 1 --signal B:USR1@58 --open-mode append --requeue)
        for name in plain handler own; do
            sbatch --chdir $name "${limit[@]}" slurm/script.sh old.py
        done
        sbatch --chdir public "${limit[@]}" --wrap 'exec python old.py'
        drain
    """
    cluster(script)
    outputs = {path.parent.name: path.read_text() for path in tmp_path.glob("*/slurm-*.out")}
    assert all("Requeued job" in output for output in outputs.values()) and len(outputs) == 4, outputs
    for name in ("plain", "handler", "public"):
        assert steps_of(outputs[name]) == steps_of(calm) and calm.splitlines()[-1] in outputs[name], outputs[name]
        assert (tmp_path / name / "log.txt").read_text() == (tmp_path / "calm/log.txt").read_text()
    assert "Its own handler" in outputs["handler"] and "From True" in outputs["own"]
