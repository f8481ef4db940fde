"""Compiles a model for this CPU: export, fuse, quantize, and check against the original.

Run as a process of its own (`python -m ... ROLE NAME FOLDER [--gpu]`), so that servers never import torch.
"""

import logging
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_model

from foundation.inference.graph import Graph
from foundation.inference.originals import Original, load_original
from foundation.inference.probes import PROBES, STATEMENTS
from foundation.inference.spec import GPU_GRAPH_FILE, GRAPH_FILE, TOKENIZER_FILE, Role, Spec

REQUIRED_AGREEMENT = 0.985
LEAST_MAPPED_BYTES = 10 * 2**20
INPUT_NAMES = ("input_ids", "attention_mask", "token_type_ids")

Feed = dict[str, np.ndarray]


def compile_model(role: Role, name: str, folder: Path, for_gpu: bool) -> None:
    original = load_original(role, name)
    feeds = _probe_feeds(role, original)
    with torch.inference_mode():
        expected = [original.network(*map(torch.from_numpy, feed.values()))[0].numpy() for feed in feeds]
    fused = _export_fused(original, feeds[0], folder / "fused.onnx")
    for precision in _write_candidates(fused, folder / GRAPH_FILE):
        graph = Graph(folder / GRAPH_FILE)
        agreement = _agreement(role, expected, [graph.run(feed) for feed in feeds])
        if agreement >= REQUIRED_AGREEMENT:
            _set_word_table_apart(folder / GRAPH_FILE)
            if for_gpu:
                fused.rename(folder / GPU_GRAPH_FILE)
            else:
                fused.unlink()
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
    elif role is Role.JUDGE:
        texts = [(PROBES[index][1], statement) for index, statement in STATEMENTS]
    else:
        texts = list(PROBES) if role is Role.READER else [(text,) for probe in PROBES for text in probe]
    encoded = [original.tokenizer(*text, return_tensors="np") for text in texts]
    return [{name: inputs[name] for name in INPUT_NAMES if name in inputs} for inputs in encoded]


def _export_fused(original: Original, example: Feed, target: Path) -> Path:
    torch.onnx.export(
        original.network,
        tuple(map(torch.from_numpy, example.values())),
        str(target),
        input_names=list(example),
        output_names=["output"],
        dynamic_axes={name: {0: "texts", 1: "tokens"} for name in example},
        opset_version=17,
        dynamo=False,
    )
    options = FusionOptions("bert")
    options.enable_gelu_approximation = True  # A tenth of the time, for a change far below that of int8.
    heads, width = original.config.num_attention_heads, original.config.hidden_size
    optimize_model(str(target), "bert", heads, width, options, opt_level=0).save_model_to_file(str(target))
    return target


def _write_candidates(fused: Path, target: Path) -> Iterator[str]:
    """Writes ever more careful forms of the graph, fastest first, and yields the name of each."""
    attempts = [
        ("int8", False, []),
        # Without VNNI, x86 overflows on the full range of int8.
        ("int8, reduced range", True, []),
        ("int8, float feed-forward outputs", False, _feed_forward_outputs(fused)),
    ]
    for precision, reduce_range, left_as_float in attempts:
        quantize_dynamic(
            fused,
            target,
            op_types_to_quantize=["MatMul", "Attention"],
            per_channel=True,
            reduce_range=reduce_range,
            weight_type=QuantType.QInt8,
            nodes_to_exclude=left_as_float,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        yield precision
    target.write_bytes(fused.read_bytes())
    yield "float32"


def _feed_forward_outputs(path: Path) -> list[str]:
    """The layers that narrow the activations again. Their inputs have outliers, which int8 flattens."""
    graph = onnx.load(path).graph
    narrowing = {w.name for w in graph.initializer if len(w.dims) == 2 and w.dims[0] > w.dims[1]}
    return [node.name for node in graph.node if node.op_type == "MatMul" and node.input[1] in narrowing]


def _set_word_table_apart(path: Path) -> None:
    """It is most of a small model. The runtime maps a file of its own, so only the words in use take memory."""
    onnx.save(
        onnx.load(path),
        path,
        save_as_external_data=True,
        location="words.bin",
        size_threshold=LEAST_MAPPED_BYTES,
    )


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
    compile_model(Role(sys.argv[1]), sys.argv[2], Path(sys.argv[3]), for_gpu="--gpu" in sys.argv[4:])
