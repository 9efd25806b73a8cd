"""The registry of models, each pinned to a revision and to the checksums of its files.

A model's libraries are slow to import, so they are imported only to prepare or load it.
"""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from thoughtline.models.interfaces import Embedder, Judge

Loaded = TypeVar("Loaded")


@dataclass(frozen=True, slots=True)
class ModelFile:
    path: str
    size: int
    sha256: str


@dataclass(frozen=True, slots=True)
class Model(Generic[Loaded]):
    role: str
    name: str
    """Names the prepared folder and the vectors made with it, so it changes whenever the outputs would."""
    repository: str
    revision: str
    files: tuple[ModelFile, ...]
    prepare: Callable[[Path, Path, Path], None]
    """Turns the downloaded tokenizer and weights into what `load` reads, in the folder given last."""
    load: Callable[[Path], Loaded]


def _prepare_embedder(tokenizer: Path, weights: Path, folder: Path) -> None:
    shutil.copyfile(tokenizer, folder / tokenizer.name)
    if weights.suffix == ".onnx":
        shutil.copyfile(weights, folder / weights.name)
    else:
        from thoughtline.models.build.embedder import build_embedder

        build_embedder(weights, folder)


def _prepare_judge(adapter: Path, tokenizer: Path, weights: Path, folder: Path) -> None:
    from thoughtline.models.build.judge import build_judge

    build_judge(tokenizer, weights, adapter, folder)


def _load_embedder(folder: Path) -> Embedder:
    from thoughtline.models.onnx.embedder import OnnxEmbedder

    return OnnxEmbedder(folder)


def _load_judge(folder: Path, *, is_multilingual: bool = False) -> Judge:
    from thoughtline.models.onnx.judge import OnnxJudge

    return OnnxJudge(folder, is_multilingual=is_multilingual)


EMBEDDER = Model(
    role="embedder",
    name="all-MiniLM-L6-v2-751bff3",
    repository="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    prepare=_prepare_embedder,
    load=_load_embedder,
    files=(
        ModelFile("tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
        ModelFile(
            "onnx/model_quantized.onnx", 22_972_370, "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
        ),
    ),
)

MULTILINGUAL_EMBEDDER = Model(
    role="embedder",
    name="paraphrase-multilingual-MiniLM-L12-v2-e8f8c21-u8",
    repository="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    prepare=_prepare_embedder,
    load=_load_embedder,
    files=(
        ModelFile("tokenizer.json", 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
        ModelFile("model.safetensors", 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
    ),
)

ADAPTERS = {language: Path(__file__).with_name(f"adapter_{language}.npz") for language in ("english", "multilingual")}


def _adapted(name: str, language: str) -> str:
    return f"{name}-{hashlib.sha256(ADAPTERS[language].read_bytes()).hexdigest()[:8]}"


JUDGE = Model(
    role="judge",
    name=_adapted("deberta-v3-base-6f5cf0a-u8", "english"),
    repository="MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    revision="6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    prepare=partial(_prepare_judge, ADAPTERS["english"]),
    load=_load_judge,
    files=(
        ModelFile("tokenizer.json", 8_656_646, "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202"),
        ModelFile("model.safetensors", 368_877_646, "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707"),
    ),
)

MULTILINGUAL_JUDGE = Model(
    role="judge",
    name=_adapted("mdeberta-v3-base-8adb042-u8", "multilingual"),
    repository="MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
    revision="8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
    prepare=partial(_prepare_judge, ADAPTERS["multilingual"]),
    load=partial(_load_judge, is_multilingual=True),
    files=(
        ModelFile("tokenizer.json", 16_331_396, "3aca3ce69a0a35aeb144a52c4f1d41c4246b8785f8f398315cc8fb6b24057810"),
        ModelFile("model.safetensors", 557_652_046, "65af59b1ff4450b09ecbf13ca35c840dbf038b26ff8e10e5ea89ca724828ed1e"),
    ),
)

EMBEDDERS = {"english": EMBEDDER, "multilingual": MULTILINGUAL_EMBEDDER}
JUDGES = {"english": JUDGE, "multilingual": MULTILINGUAL_JUDGE}
MODELS: dict[str, Model[Any]] = {model.name: model for listed in (EMBEDDERS, JUDGES) for model in listed.values()}


def models_for(language: str) -> tuple[Model[Embedder], Model[Judge]]:
    return EMBEDDERS[language], JUDGES[language]
