"""Tune a recipe with Optuna. Each trial is an ordinary run, and MLflow shows them all under one parent run.

    python examples/optuna/tune.py --trials 20

It tunes Q-learning on blackjack, by exact regret. Any further arguments are overrides for every trial.
"""

import argparse

import optuna

import cardlab

RECIPE = ["game=blackjack", "game.state=total_soft_dealer", "agent.games=1_000_000"]
FRESH_SEEDS = (101, 102, 103)  # Trials train with seed 0. The best of them was partly lucky, so it is measured again.


def overrides(params: dict[str, float]) -> list[str]:
    return [f"{key}={value:.3g}" for key, value in params.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--name", default="optuna", help="of the study, and of its parent run in MLflow")
    parser.add_argument("overrides", nargs="*")
    arguments = parser.parse_args()
    recipe = [*RECIPE, *arguments.overrides]

    def objective(trial: optuna.Trial) -> float:
        trial.suggest_float("agent.alpha_decay", 0.05, 1.0, log=True)
        trial.suggest_float("agent.epsilon_end", 0.01, 1.0, log=True)
        return cardlab.train(*recipe, *overrides(trial.params), group=arguments.name).metrics["regret"]

    study = optuna.create_study(study_name=arguments.name, sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(objective, n_trials=arguments.trials)

    best = overrides(study.best_params)
    print(f"best: {' '.join(best)}, with regret {study.best_value:.5f}")
    for label, changes in (("tuned", best), ("default", [])):
        runs = [
            cardlab.train(*recipe, *changes, f"seed={seed}", group=f"{arguments.name} check") for seed in FRESH_SEEDS
        ]
        print(f"{label}, on fresh seeds:", *(f"{run.metrics['regret']:.5f}" for run in runs))


if __name__ == "__main__":
    main()
