"""Fit the classifiers that tell a sentence's role. python -m evaluation.train_roles"""

import json
from collections import Counter

import numpy as np

from evaluation import datasets
from thoughtline.models.catalogue import EMBEDDERS
from thoughtline.models.download import fetch
from thoughtline.models.onnx.embedder import OnnxEmbedder
from thoughtline.settings import load_settings
from thoughtline.text.classifier import features
from thoughtline.text.roles import CLASSIFIER, ROLES


def fit(inputs: np.ndarray, labels: np.ndarray, penalty: float) -> np.ndarray:
    """Multinomial logistic regression, by gradient descent with momentum."""
    weights, velocity = np.zeros((2, inputs.shape[1], len(ROLES)), dtype=np.float32)
    rate = 1 / np.square(inputs.mean(axis=0)).sum()
    for _ in range(500):
        odds = np.exp(inputs @ weights)
        errors = odds / odds.sum(axis=1, keepdims=True) - np.eye(len(ROLES), dtype=np.float32)[labels]
        velocity = 0.95 * velocity - rate * (inputs.T @ errors + penalty * weights) / len(labels)
        weights = weights + velocity
    return weights


def main() -> None:
    rows = [row for path in sorted(datasets.CASES.glob("sentence-roles*")) for row in datasets.read_lines(path)]
    texts, labels = [row["text"] for row in rows], np.array([ROLES.index(row["role"]) for row in rows])
    found = [features(text) for text in texts]
    names = sorted(name for name, count in Counter(name for each in found for name in each).items() if count >= 3)
    inputs = {"wording": np.array([[name in each for name in names] for each in found], dtype=np.float32)}
    for model in EMBEDDERS.values():
        vectors = OnnxEmbedder(fetch(model, load_settings().models)).embed(texts)
        inputs[model.name] = np.hstack([vectors, np.ones((len(texts), 1), dtype=np.float32)])

    set_aside = np.arange(len(rows)) % 5 == 0
    trial, heads = {}, {}
    for name, matrix in inputs.items():
        penalty = 1 if name == "wording" else 0.15
        trial[name] = matrix[set_aside] @ fit(matrix[~set_aside], labels[~set_aside], penalty)
        alone, both = (
            (each.argmax(axis=1) == labels[set_aside]).mean() for each in (trial[name], trial[name] + trial["wording"])
        )
        print(f"{name}: {alone:.0%} of a set-aside fifth right; with wording {both:.0%}")
        heads[name] = fit(matrix, labels, penalty).astype(float).round(2)
    weights = {name: head.T.tolist() for name, head in heads.items()}
    weights["wording"] = dict(zip(names, heads["wording"].tolist(), strict=True))
    CLASSIFIER.path.write_text(json.dumps(weights, separators=(",", ":")) + "\n", encoding="ascii")


if __name__ == "__main__":
    main()
