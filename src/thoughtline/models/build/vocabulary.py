"""The judge's published tokenizer as a SentencePiece model, which takes a fifth of the memory to run."""

import base64
import json
from pathlib import Path

from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

from thoughtline.models.onnx.judge import VOCABULARY_FILE

_PLAIN, _UNKNOWN, _CONTROL = 1, 2, 3


def build_vocabulary(tokenizer_file: Path, folder: Path) -> None:
    published = json.loads(tokenizer_file.read_bytes())
    special = {token["id"] for token in published["added_tokens"]}
    model = ModelProto()
    for index, (piece, score) in enumerate(published["model"]["vocab"]):
        kind = _UNKNOWN if index == published["model"]["unk_id"] else _CONTROL if index in special else _PLAIN
        model.pieces.add(piece=piece, score=score, type=kind)
    (table,) = (step for step in published["normalizer"]["normalizers"] if step["type"] == "Precompiled")
    model.normalizer_spec.precompiled_charsmap = base64.b64decode(table["precompiled_charsmap"])
    (folder / VOCABULARY_FILE).write_bytes(model.SerializeToString())
