"""Rewrites a fused graph for what it is really given: one unpadded text, on one core.

The runtime's fused attention and normalization are slower than the plain steps, which it vectorizes.
"""

import math

import numpy as np
import onnx
import onnx.inliner
import onnx.version_converter
from onnx import helper, numpy_helper
from onnxruntime.transformers.onnx_model import OnnxModel

from foundation.inference.compiler import half_precision

OWN = "footnote"
OPSET = 17
_FUNCTIONS = [
    """Attend <by_head> (query, key, value) => (mixed) {
        by_head = Constant <value_ints: ints = @by_head> ()
        query_heads = Reshape(query, by_head)
        key_heads = Reshape(key, by_head)
        value_heads = Reshape(value, by_head)
        queries = Transpose <perm = [0, 2, 1, 3]> (query_heads)
        keys = Transpose <perm = [0, 2, 3, 1]> (key_heads)
        values = Transpose <perm = [0, 2, 1, 3]> (value_heads)
        scores = MatMul(queries, keys)
        weights = Softmax(scores)
        heads = MatMul(weights, values)
        tokens = Transpose <perm = [0, 2, 1, 3]> (heads)
        joined = Constant <value_ints = [0, 0, -1]> ()
        mixed = Reshape(tokens, joined)
    }""",
    """Normalize <epsilon> (change, before, gain, bias) => (normal) {
        total = Add(change, before)
        mean = ReduceMean <axes = [-1]> (total)
        centred = Sub(total, mean)
        squares = Mul(centred, centred)
        variance = ReduceMean <axes = [-1]> (squares)
        epsilon = Constant <value_float: float = @epsilon> ()
        positive = Add(variance, epsilon)
        deviation = Sqrt(positive)
        inverse = Reciprocal(deviation)
        unit = Mul(centred, inverse)
        scaled = Mul(unit, gain)
        normal = Add(scaled, bias)
    }""",
    """FirstToken (tokens) => (token) {
        first = Constant <value_ints = [0]> ()
        token = Gather <axis = 1> (tokens, first)
    }""",
]


def rewritten(fused: onnx.ModelProto, in_half_precision: bool) -> onnx.ModelProto:
    model = OnnxModel(fused)
    for node in list(model.nodes()):
        if node.op_type == "Attention":
            _spell_out_attention(model, node)
        elif node.op_type == "SkipLayerNormalization" and (len(node.input), len(node.output)) == (4, 1):
            node.domain, node.op_type = OWN, "Normalize"
    model.prune_graph()
    model.topological_sort()
    of_one_token = _skip_unread_tokens(model)
    model.topological_sort()
    fused.opset_import.append(helper.make_opsetid(OWN, 1))
    if not in_half_precision:
        return _inlined(fused, _FUNCTIONS, OPSET)
    for node in model.nodes():
        if node.output[0] not in of_one_token:
            half_precision.use_in(node, OWN)
    newer = onnx.version_converter.convert_version(_inlined(fused, _FUNCTIONS, OPSET), half_precision.OPSET)
    return _inlined(newer, half_precision.FUNCTIONS, half_precision.OPSET)


def _inlined(model: onnx.ModelProto, functions: list[str], opset: int) -> onnx.ModelProto:
    header = f'<domain: "{OWN}", opset_import: ["": {opset}, "com.microsoft": 1]>'
    model.functions.extend(onnx.parser.parse_function(header + text) for text in functions)
    return onnx.inliner.inline_local_functions(model)


def _spell_out_attention(model: OnnxModel, node: onnx.NodeProto) -> None:
    options = {option.name: helper.get_attribute_value(option) for option in node.attribute}
    if options.keys() - {"num_heads", "mask_filter_value"} or any(node.input[4:]):
        return  # It does more than leave out padding.
    weights, biases = (np.split(model.get_constant_value(name), 3, axis=-1) for name in node.input[1:3])
    by_head = [0, 0, options["num_heads"], len(biases[0]) // options["num_heads"]]
    parts = [f"{node.name}/{part}" for part in ("query", "key", "value")]
    scales = 1 / math.sqrt(by_head[-1]), 1, 1
    for part, weight, bias, scale in zip(parts, weights, biases, scales, strict=True):
        model.add_initializer(numpy_helper.from_array(weight * scale, f"{part}/weight"))
        model.add_initializer(numpy_helper.from_array(bias * scale, f"{part}/bias"))
        model.add_node(helper.make_node("MatMul", [node.input[0], f"{part}/weight"], [f"{part}/bare"], part))
        model.add_node(helper.make_node("Add", [f"{part}/bare", f"{part}/bias"], [part]))
    model.add_node(helper.make_node("Attend", parts, node.output, domain=OWN, by_head=by_head))
    model.remove_node(node)


def _skip_unread_tokens(model: OnnxModel) -> set[str]:
    """A classifier reads only the first token, so its last layer computes no other. Returns those outputs."""
    constants, readers = {entry.name for entry in model.graph().initializer}, model.input_name_to_nodes()
    wanted: set[tuple[str, str]] = set()  # A node's output, and an input of which it needs one token only.
    narrow: dict[str, onnx.NodeProto] = {}  # The nodes that give one token only, by their output.
    for node in reversed(model.nodes()):
        output = node.output[0]
        if node.op_type == "Gather" and model.get_node_attribute(node, "axis") == 1:
            is_of_tokens = model.match_parent(node, "Normalize", 0) is not None
            if is_of_tokens and np.array_equal(model.get_constant_value(node.input[1]), 0):
                wanted.add((output, node.input[0]))
        elif (
            output in readers
            and all((reader.output[0], output) in wanted for reader in readers[output])
            and (inputs := _token_by_token(node, constants))
        ):
            narrow[output] = node
            wanted |= {(output, name) for name in inputs}
    for output, node in narrow.items():
        for name in _token_by_token(node, constants) - narrow.keys():
            first = f"{output}/first of {name}"
            model.add_node(helper.make_node("FirstToken", [name], [first], domain=OWN))
            model.replace_node_input(node, name, first)
    return set(narrow)


def _token_by_token(node: onnx.NodeProto, constants: set[str]) -> set[str]:
    """The inputs of which each token changes only the same token of the output."""
    if node.op_type == "Normalize":
        return set(node.input[:2])
    is_fixed = node.op_type in ("MatMul", "Add", "FastGelu") and len(set(node.input) - constants) == 1
    return set(node.input[:1] if node.op_type == "Attend" else node.input if is_fixed else ()) - constants
