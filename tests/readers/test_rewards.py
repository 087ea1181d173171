"""Reinforcement learning, as Stable-Baselines3 and TRL log it."""

import numpy as np
import pytest
from readers.writers import evaluations, monitor

PROGRESS = (
    "time/iterations,rollout/ep_rew_mean,time/total_timesteps,train/loss,train/n_updates,eval/mean_reward\n"
    "1,20,2048,,,\n2,30,4096,8,10,\n,,5000,,,45\n3,50,6144,9,20,\n,,7000,,,65\n"
)


def points(curve):
    line = curve.val or curve.train
    return list(zip(line.x.tolist(), line.y.tolist(), strict=True))


def test_baselines_progress_leads_with_the_reward_by_timesteps(curve):
    assert points(curve(PROGRESS, "progress.csv")) == [(5000, 45), (7000, 65)]
    rollouts = "\n".join(line.rpartition(",")[0] for line in PROGRESS.splitlines()) + "\n"
    assert points(curve(rollouts, "progress.csv")) == [(2048, 20), (4096, 30), (6144, 50)]


def test_monitor_counts_timesteps(curve):
    assert points(curve(monitor([(10, 10), (-5.5, 20), (40, 40)]), "monitor.csv")) == [
        (10, 10),
        (30, -5.5),
        (70, 40),
    ]


def test_monitor_errors(error):
    assert "no episode has ended" in error(monitor([]), "monitor.csv")
    assert "line 4: r is 'high'" in error(monitor([(1, 2), ("high", 2)]), "monitor.csv")


def test_parallel_monitors_are_one_run(search):
    found = search(
        {"ppo/0.monitor.csv": monitor([(1, 10), (3, 20)]), "ppo/1.monitor.csv": monitor([(2, 15), (4, 20)])}
    )
    assert {curve.name for curve in found.curves} == {"ppo"}
    assert points(found.curves[0]) == [(20, 1), (30, 2), (60, 3), (70, 4)]


def test_evaluations_are_means_over_episodes(curve, error):
    assert points(curve(evaluations([[1, 3], [4, 8]]), "evaluations.npz")) == [(500, 2), (1000, 6)]
    ragged = np.array([[1], [2, 3]], dtype=object)
    assert "equally many episodes" in error(evaluations(ragged), "evaluations.npz")


def test_a_baselines_folder_is_one_run(search):
    found = search(
        {
            "ppo/progress.csv": PROGRESS,
            "ppo/0.monitor.csv": monitor([(1, 10), (3, 20)]),
            "ppo/evaluations.npz": evaluations([[1, 3], [4, 8]]),
        }
    )
    assert {curve.name for curve in found.curves} == {"ppo"}
    assert dict(found.skipped)["ppo/0.monitor.csv"] == "progress.csv holds this run"


@pytest.mark.parametrize(
    ("logged", "lead"),
    [
        ({"reward": 0.5, "reward_std": 0.1, "rewards/format/mean": 0.2, "kl": 0.1}, 0.5),
        ({"objective/rlhf_reward": 0.5, "objective/kl": 3, "objective/non_score_reward": -0.1}, 0.5),
        (
            {
                "rewards/chosen": 0.5,
                "rewards/rejected": -0.2,
                "rewards/accuracies": 0.6,
                "rewards/margins": 0.7,
            },
            0.01,
        ),
    ],
    ids=["grpo", "ppo", "dpo"],
)
def test_trl_leads_with_the_reward_only_in_reinforcement_learning(logged, lead, curve):
    history = [
        {name: value * n for name, value in (logged | {"loss": 0.01, "step": 1}).items()} for n in (1, 2, 4)
    ]
    assert points(curve({"log_history": history}, "trainer_state.json")) == [(n, lead * n) for n in (1, 2, 4)]
