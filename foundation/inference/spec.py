"""What a compiled model's folder holds."""

import json
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Self

GRAPH_FILE = "model.onnx"
WEIGHTS_FILE = "weights.bin"
GPU_GRAPH_FILE = "float32.onnx"  # CUDA has no kernels for the int8 form.
TOKENIZER_FILE = "tokenizer.json"
SPEC_FILE = "spec.json"
REFUSAL = "unanswerable"


class Role(StrEnum):
    ENCODER = "encoder"  # An embedder before it takes the mean: one vector for each token.
    EMBEDDER = "embedder"  # One vector for a text.
    RERANKER = "reranker"  # One logit for a question and a passage.
    READER = "reader"  # Start and end logits for each token.
    RESPONDENT = "respondent"  # For `respondent_prompt`, the logit that it would answer, and not refuse.
    JUDGE = "entailment model"  # For a premise and a hypothesis, one logit for each label.
    TAGGER = "tagger"  # One logit for each token and label.


def respondent_prompt(question: str, text: str) -> str:
    """Worded as in the model's training."""
    task = f'Please answer a question about this article. If the question is unanswerable, say "{REFUSAL}".'
    return f"{text}\n\n{task} {question}"


@dataclass(frozen=True)
class Spec:
    max_tokens: int
    precision: str
    agreement: float  # With the original model, from 0 to 1.
    width: int  # The size of the output's last axis: an embedder's dimensions.
    query_prefix: str = ""
    passage_prefix: str = ""
    labels: list[str] = field(default_factory=list)

    def save(self, folder: Path) -> None:
        (folder / SPEC_FILE).write_text(json.dumps(asdict(self)), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / SPEC_FILE).read_bytes()))
