"""Some writers save one run in several files. A folder search reads the fullest of them."""

from pathlib import Path

from lcreport.readers.formats.baselines import TIMESTEPS


def fuller_record(path: Path) -> str | None:
    """The name of a file nearby that holds this file's run, and more of it."""
    if path.name == "progress.csv" or "tfevents" in path.name:
        # Ray Tune's CSV lacks every metric that was not in the first result.
        return "result.json" if b'"training_iteration"' in _start(path.with_name("result.json")) else None
    if path.name.endswith(("monitor.csv", "evaluations.npz")):
        header = _start(path.with_name("progress.csv")).partition(b"\n")[0]
        reward = b"eval/mean_reward" if path.suffix == ".npz" else b"rollout/ep_rew_mean"
        return "progress.csv" if TIMESTEPS.encode() in header and reward in header else None
    if path.parent.name in ("files", "logs"):  # W&B keeps the console's output, and the last values
        own = path.name.startswith(("output.log", "wandb-", "debug"))
        return next(
            (run.name for run in path.parent.parent.glob("run-*.wandb") if own and run.stat().st_size > 7),
            None,
        )
    return None


def _start(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(2**17)
