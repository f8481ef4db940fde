"""Loads a model as its makers published it. Imports torch, so only the compiler's process uses it."""

import sys
from dataclasses import dataclass, field
from typing import Any

import sentence_transformers
import torch
import transformers

from foundation.inference.spec import REFUSAL, Role

# The optimizer recognizes attention only when it is spelled out.
LOADING = {"attn_implementation": "eager", "dtype": torch.float32}
# Time grows with the square of the length, so longer texts are run in windows.
LONGEST_INPUT = 512
_CLASSIFIERS = {
    Role.READER: transformers.AutoModelForQuestionAnswering,
    Role.JUDGE: transformers.AutoModelForSequenceClassification,
    Role.TAGGER: transformers.AutoModelForTokenClassification,
}


@dataclass
class Original:
    network: torch.nn.Module  # Takes the tokenizer's outputs by name, and returns one tensor.
    tokenizer: Any
    config: Any
    max_tokens: int = LONGEST_INPUT
    query_prefix: str = ""
    passage_prefix: str = ""
    labels: list[str] = field(default_factory=list)


class _Network(torch.nn.Module):
    def __init__(self, model: torch.nn.Module, role: Role) -> None:
        super().__init__()
        self.model, self.role = model, role
        self.eval()

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        token_type_ids: torch.Tensor | None = None,
    ) -> torch.Tensor:
        features = {"input_ids": input_ids, "attention_mask": attention_mask}
        if token_type_ids is not None:
            features["token_type_ids"] = token_type_ids
        if self.role is Role.EMBEDDER:
            return self.model(features)["sentence_embedding"]
        if self.role is Role.ENCODER:
            return self.model(features)["token_embeddings"]
        if self.role is Role.RERANKER:
            return self.model(features)["scores"]
        output = self.model(**features)
        if self.role is Role.READER:
            return torch.stack([output.start_logits, output.end_logits], dim=-1)
        return output.logits


class _Respondent(torch.nn.Module):
    """Takes a T5 model's first step only, which tells whether its reply would begin with the refusal."""

    def __init__(self, model: Any, refusal: int) -> None:
        super().__init__()
        self.encoder, self.decoder, self.head = model.encoder, model.decoder, model.lm_head
        self.start = model.shared.weight[None, [model.config.decoder_start_token_id]].detach().clone()
        self.decoder.embed_tokens = None  # So that the graph has one table of words.
        self.refusal = refusal
        self.eval()

    def forward(self, input_ids: torch.Tensor, *_: torch.Tensor) -> torch.Tensor:
        read = self.encoder(input_ids).last_hidden_state
        step = self.decoder(inputs_embeds=self.start, encoder_hidden_states=read, use_cache=False)
        logits, at = self.head(step.last_hidden_state[:, 0]), self.refusal
        others = torch.cat([logits[:, :at], logits[:, at + 1 :]], dim=1)
        return others.logsumexp(1, keepdim=True) - logits[:, at : at + 1]


def _only_takes_the_mean(model: Any) -> bool:
    _, pooling, *rest = model
    return getattr(pooling, "pooling_mode", "") == "mean" and all(
        type(step).__name__ == "Normalize" for step in rest
    )


def load_original(role: Role, name: str) -> Original:
    if role in _CLASSIFIERS:
        return _load_classifier(role, name)
    if role is Role.RESPONDENT:
        return _load_respondent(name)
    kind = (
        sentence_transformers.SentenceTransformer
        if role in (Role.EMBEDDER, Role.ENCODER)
        else sentence_transformers.CrossEncoder
    )
    model = kind(name, device="cpu", model_kwargs=LOADING)
    if role is Role.ENCODER and not _only_takes_the_mean(model):
        sys.exit(f"Late chunking needs an embedder that takes the mean of its tokens, which {name} does not.")
    prompts = model.prompts
    default = prompts.get(model.default_prompt_name, "")
    # E5 models were trained with these prefixes, but their folders do not declare them.
    implied = ("query: ", "passage: ") if "e5" in name.lower().replace("/", "-").split("-") else ("", "")
    return Original(
        _Network(model, role),
        model.tokenizer,
        model[0].auto_model.config,
        min(model.max_seq_length or LONGEST_INPUT, LONGEST_INPUT),
        query_prefix=prompts.get("query") or default or implied[0],
        passage_prefix=prompts.get("document") or prompts.get("passage") or default or implied[1],
    )


def _load_classifier(role: Role, name: str) -> Original:
    model = _CLASSIFIERS[role].from_pretrained(name, **LOADING)
    labels = [model.config.id2label[index] for index in range(model.config.num_labels)]
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    return Original(_Network(model, role), tokenizer, model.config, labels=labels)


def _load_respondent(name: str) -> Original:
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name, **LOADING)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    return Original(_Respondent(model, tokenizer.encode(REFUSAL)[0]), tokenizer, model.config)
