"""Fit the prefilter that picks the pairs of claims for the judge. python -m evaluation.train_prefilter DATA_FOLDER"""

import argparse
import json
import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from evaluation import datasets
from evaluation.datasets import Case
from evaluation.reading import all_steps, is_named, load_embedder, read
from thoughtline.checks.contradiction.candidates import candidates, inner_candidates
from thoughtline.checks.contradiction.prefilter import WEIGHTS, described, passes
from thoughtline.models.interfaces import Embedder

THRESHOLD = -2.0
HIDDEN = 12
_REAL_STEPS = 8


def _thoughts(case: Case, embedder: Embedder) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each thought, its candidates' features, and which of them is the case's conflict."""
    table = read(case, embedder).table
    for position in range(len(all_steps(case))):
        for found in filter(None, [candidates(table, position), inner_candidates(table, position)]):
            named = [
                is_named(case, each.earlier, case.earlier) and is_named(case, each.later, case.later) for each in found
            ]
            yield described(table, found), np.array(named)


def _as_list_item(case: Case, rng: random.Random) -> Case:
    """Real conflicts are often in lists, which the prefilter must not learn to pass over."""
    said = rng.choice([case.earlier, case.later])
    item = said.rstrip(".")
    steps = tuple(step.replace(said, f"\n- {item}\n\n") for step in case.steps)
    return replace(case, steps=steps, earlier=case.earlier.rstrip("."), later=case.later.rstrip("."))


def cases(data: Path, part: str) -> dict[str, list[Case]]:
    def conflicts(found: list[Case]) -> list[Case]:
        return [case for case in found if case.part == part and case.kind == "contradiction"]

    rng = random.Random(0)
    traces = [replace(case, earlier="", later="") for case in datasets.own_cases("traces*") if case.part == part]
    # Written traces are tidier than real ones.
    traces += [replace(case, steps=case.steps[:_REAL_STEPS]) for case in datasets.real_negatives(data, part)]
    traces = [case for case in traces if len(case.steps) > 1]
    pairs = conflicts(datasets.own_cases("pairs*"))
    within = [datasets.plant(rng.choice(traces), pair, rng, together=True) for pair in pairs]
    planted = [datasets.plant(rng.choice(traces), pair, rng) for pair in pairs]
    return {
        "traces": traces,
        "chains": conflicts(datasets.own_cases("chains*")),
        "mistakes": conflicts(datasets.own_mistakes()),
        "pairs": pairs,
        "planted in one thought": within,
        "self-contradictions": conflicts(datasets.sentence_pairs(data / "self-contradictions.jsonl")),
        "planted": planted,
        "planted in lists": [_as_list_item(case, rng) for case in planted[::3]],
    }


def fit(inputs: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One hidden layer, by gradient descent with momentum. The last row of each matrix is its bias."""
    inputs, rng = np.c_[inputs, np.ones(len(inputs))], np.random.default_rng(0)
    hidden, output = rng.normal(0, 0.2, (inputs.shape[1], HIDDEN)), rng.normal(0, 0.2, HIDDEN + 1)
    hidden_step, output_step = np.zeros_like(hidden), np.zeros_like(output)
    for _ in range(1_500):
        active = np.maximum(inputs @ hidden, 0)
        errors = (1 / (1 + np.exp(-active @ output[:-1] - output[-1])) - labels) / len(labels)
        hidden_step = 0.9 * hidden_step - 0.2 * (
            inputs.T @ (np.outer(errors, output[:-1]) * (active > 0)) + hidden / 1e3
        )
        output_step = 0.9 * output_step - 0.2 * (np.r_[active.T @ errors, errors.sum()] + output / 1e3)
        hidden, output = hidden + hidden_step, output + output_step
    return hidden.round(3), output.round(3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    embedder = load_embedder()
    inputs, labels = [], []
    for name, found in cases(data, "train").items():
        for features, named in (each for case in found for each in _thoughts(case, embedder)):
            # The few traces are planted in many times over, and their own pairs count only once.
            kept = (
                np.full_like(named, True)
                if name == "traces" or (name in {"chains", "mistakes"} and named.any())
                else named
            )
            inputs.append(features[kept])
            labels.append(named[kept])
    hidden, output = fit(np.concatenate(inputs), np.concatenate(labels))
    WEIGHTS.write_text(
        json.dumps({"hidden": hidden.tolist(), "output": output.tolist(), "threshold": THRESHOLD}) + "\n"
    )

    for name, found in cases(data, "tune").items():
        thoughts = [each for case in found for each in _thoughts(case, embedder)]
        passed = np.concatenate([passes(features)[named | (name == "traces")] for features, named in thoughts])
        print(f"{name}: {passed.mean():.0%} of {len(passed)} {'pairs' if name == 'traces' else 'conflicts'} pass")


if __name__ == "__main__":
    main()
