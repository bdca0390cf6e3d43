"""A table of modules for each old library. `tables` reads them, `serving` makes modules and `stubs` makes stubs."""

_COMMANDS = (
    "a2c.run_atari acer.run_atari acktr.run_atari acktr.run_mujoco deepq.experiments.run_atari ppo1.run_atari "
    "ppo1.run_humanoid ppo1.run_mujoco ppo1.run_robotics ppo2.run_atari ppo2.run_mujoco trpo_mpi.run_atari "
    "trpo_mpi.run_mujoco"
)


def commands(library: str) -> dict[str, dict[str, str]]:
    """The modules that both libraries had as commands. Each is a row of that library's table in `commands/`."""
    rows = {module: module.replace(".", "_").upper() for module in _COMMANDS.split()}
    return {
        module: {f"legacy.commands.{library}": f"main={row}.main train={row}.train"} for module, row in rows.items()
    }
