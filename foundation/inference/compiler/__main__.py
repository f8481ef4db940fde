"""Compiles a model for this CPU: export, fuse, quantize, and check against the original.

Run as a process of its own (`python -m ... ROLE NAME FOLDER [--gpu] [--half]`), so that servers never import
torch.
"""

import gc
import logging
import platform
import shutil
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_model

from foundation.inference.compiler import word_table
from foundation.inference.compiler.originals import Original, load_original
from foundation.inference.compiler.relative_attention import shorten_relative_attention
from foundation.inference.compiler.rewriting import OPSET, rewritten
from foundation.inference.graph import Graph, save_packed
from foundation.inference.probes import PROBES, STATEMENTS
from foundation.inference.spec import (
    GPU_GRAPH_FILE,
    GRAPH_FILE,
    TOKENIZER_FILE,
    Role,
    Spec,
    respondent_prompt,
)

REQUIRED_AGREEMENT = 0.985
REQUIRED_OF_A_JUDGE = 0.997  # Its verdicts turn on thresholds, and not on an order.
BLOCK_SIZE = 128
INT8_ACTIVATIONS = 4  # The runtime calls this an accuracy level.
INPUT_NAMES = ("input_ids", "attention_mask", "token_type_ids")

Feed = dict[str, np.ndarray]


def compile_model(role: Role, name: str, folder: Path, for_gpu: bool, has_half_precision: bool) -> None:
    original = load_original(role, name)
    feeds = _probe_feeds(role, original)
    with torch.inference_mode():
        expected = [original.network(*map(torch.from_numpy, feed.values()))[0].numpy() for feed in feeds]
    shorten_relative_attention(original.network)
    words = word_table.set_apart(original.network, folder)
    example = feeds[0] | {"input_ids": feeds[0]["input_ids"] % word_table.STUB_ROWS}
    plain = _export(original.network, example, folder / "plain.onnx")
    del original.network  # Each step copies the weights, so only one step's copies may be alive.
    gc.collect()
    if role is not Role.RESPONDENT:  # The optimizer finds nothing to fuse in it.
        _fuse(plain, original.config)
        gc.collect()
    if for_gpu:
        shutil.copy(plain, folder / GPU_GRAPH_FILE)
        word_table.attach(folder / GPU_GRAPH_FILE, words)
    # It pays on whole chunks, where attention takes a third of the time.
    in_half_precision = has_half_precision and role in (Role.EMBEDDER, Role.ENCODER)
    candidate = folder / "candidate.onnx"
    for precision in _write_candidates(plain, candidate, in_half_precision):
        word_table.attach(candidate, words)
        actual = list(map(Graph(candidate, original.max_tokens).run, feeds))
        agreement = _agreement(role, expected, actual)
        if agreement >= (REQUIRED_OF_A_JUDGE if role is Role.JUDGE else REQUIRED_AGREEMENT):
            save_packed(candidate, folder / GRAPH_FILE, original.max_tokens)
            for used in [plain, candidate] + [folder / word_table.FILE] * (not for_gpu):
                used.unlink()
            original.tokenizer.backend_tokenizer.save(str(folder / TOKENIZER_FILE))
            prefixes = original.query_prefix, original.passage_prefix
            width = expected[0].shape[-1]
            Spec(original.max_tokens, precision, agreement, width, *prefixes, original.labels).save(folder)
            return
    sys.exit(f"The compiled form of {name} does not agree with the original.")


def _probe_feeds(role: Role, original: Original) -> list[Feed]:
    texts: list[tuple[str, ...]]
    if role is Role.RERANKER:
        texts = [(question, passage) for question, _ in PROBES[:6] for _, passage in PROBES[:6]]
    elif role is Role.RESPONDENT:
        texts = [
            (respondent_prompt(question, passage),) for question, _ in PROBES[:5] for _, passage in PROBES[:3]
        ]
    elif role is Role.JUDGE:
        texts = [(PROBES[index][1], statement) for index, statement in STATEMENTS]
    else:
        texts = list(PROBES) if role is Role.READER else [(text,) for probe in PROBES for text in probe]
    encoded = [original.tokenizer(*text, return_tensors="np") for text in texts]
    return [{name: inputs[name] for name in INPUT_NAMES if name in inputs} for inputs in encoded]


def _export(network: torch.nn.Module, example: Feed, target: Path) -> Path:
    torch.onnx.export(
        network,
        tuple(map(torch.from_numpy, example.values())),
        str(target),
        input_names=list(example),
        output_names=["output"],
        dynamic_axes={name: {0: "texts", 1: "tokens"} for name in example},
        opset_version=OPSET,
        dynamo=False,
    )
    return target


def _fuse(path: Path, config: Any) -> None:
    options = FusionOptions("bert")
    options.enable_gelu_approximation = True  # A tenth of the time, for a change far below that of int8.
    options.enable_bias_skip_layer_norm = options.enable_bias_gelu = False  # The products take their biases.
    # It takes a gigabyte, and serves to fuse attention, which cannot be done for these.
    options.enable_shape_inference = config.model_type != "deberta-v2"
    heads, width = config.num_attention_heads, config.hidden_size
    optimize_model(str(path), "bert", heads, width, options, opt_level=0).save_model_to_file(str(path))


def _write_candidates(plain: Path, target: Path, in_half_precision: bool) -> Iterator[str]:
    """Writes ever more careful forms of the graph, fastest first, and yields the name of each."""
    if in_half_precision:
        onnx.save(rewritten(onnx.load(plain), in_half_precision=True), target)
        _quantize(target, target)
        yield "int8, with half precision"
    onnx.save(rewritten(onnx.load(plain), in_half_precision=False), plain)
    _quantize(plain, target)
    yield "int8"
    if platform.machine() == "x86_64":  # Without VNNI, it overflows on the full range of int8.
        _quantize(plain, target, reduce_range=True)
        yield "int8, reduced range"
    _quantize_in_blocks(plain, target, left_out=_all_but_feed_forward_outputs(plain))
    _quantize(target, target)
    yield "int8, feed-forward outputs in blocks"
    _quantize_in_blocks(plain, target, left_out=[])
    yield "int8 in blocks"
    shutil.copy(plain, target)
    yield "float32"


def _quantize(source: Path, target: Path, reduce_range: bool = False) -> None:
    quantize_dynamic(
        source,
        target,
        op_types_to_quantize=["MatMul", "Attention"],
        per_channel=True,
        reduce_range=reduce_range,
        weight_type=QuantType.QInt8,
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )


def _quantize_in_blocks(source: Path, target: Path, left_out: list[str]) -> None:
    """Each block of a token's activations gets its own scale, so an outlier flattens only its neighbours."""
    quantizer = MatMulNBitsQuantizer(
        str(source),
        8,
        BLOCK_SIZE,
        is_symmetric=True,
        accuracy_level=INT8_ACTIVATIONS,
        nodes_to_exclude=left_out,
    )
    quantizer.process()
    quantizer.model.save_model_to_file(str(target))


def _all_but_feed_forward_outputs(path: Path) -> list[str]:
    """Those are the layers that narrow the activations again. Their inputs have the worst outliers."""
    graph = onnx.load(path).graph
    narrowing = {w.name for w in graph.initializer if len(w.dims) == 2 and w.dims[0] > w.dims[1]}
    return [node.name for node in graph.node if narrowing.isdisjoint(node.input)]


def _agreement(role: Role, expected: list[np.ndarray], actual: list[np.ndarray]) -> float:
    """The mean cosine of the vectors, or the correlation of the logits."""
    if role is Role.EMBEDDER:
        pairs = zip(expected, actual, strict=True)
        return float(np.mean([a @ b / np.linalg.norm(a) / np.linalg.norm(b) for a, b in pairs]))
    return float(np.corrcoef(np.concatenate(expected, axis=None), np.concatenate(actual, axis=None))[0, 1])


if __name__ == "__main__":
    # The exporter and the optimizer narrate their work; the check above is what counts.
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    role, name, folder, *flags = sys.argv[1:]
    compile_model(Role(role), name, Path(folder), "--gpu" in flags, "--half" in flags)
