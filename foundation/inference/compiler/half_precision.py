"""Attention and activations in 16 bits, for the Arm cores that have such arithmetic. It rounds less than int8."""

import onnx
from onnx import TensorProto, helper

OPSET = 20  # The first with such an activation.
HEAD_STEP = 8  # The kernel takes only heads whose width is a multiple of it.
FUNCTIONS = [
    # The queries are scaled already. Of the runtime's kinds of attention, only this has the fast kernels.
    f"""AttendInHalf <heads> (query, key, value) => (mixed) {{
        queries = Cast <to = {TensorProto.FLOAT16}> (query)
        keys = Cast <to = {TensorProto.FLOAT16}> (key)
        values = Cast <to = {TensorProto.FLOAT16}> (value)
        tokens = Shape <start = 1, end = 2> (key)
        length = Cast <to = {TensorProto.INT32}> (tokens)
        one = Constant <value = int32 {{1}}> ()
        last = Sub(length, one)
        halves = com.microsoft.GroupQueryAttention
            <num_heads: int = @heads, kv_num_heads: int = @heads, scale = 1.0, causal = 0>
            (queries, keys, values, "", "", last, length)
        mixed = Cast <to = {TensorProto.FLOAT}> (halves)
    }}""",
    f"""GeluInHalf (given) => (activated) {{
        halves = Cast <to = {TensorProto.FLOAT16}> (given)
        activated_halves = Gelu <approximate = "tanh"> (halves)
        activated = Cast <to = {TensorProto.FLOAT}> (activated_halves)
    }}""",
]


def use_in(node: onnx.NodeProto, domain: str) -> None:
    """Makes the node call one of the functions, if one does its work. It must give every token."""
    if node.op_type == "Attend" and node.attribute[0].ints[-1] % HEAD_STEP == 0:
        _, _, heads, _ = node.attribute.pop().ints
        node.op_type = "AttendInHalf"
        node.attribute.append(helper.make_attribute("heads", heads))
    elif node.op_type == "FastGelu" and len(node.input) == 1:
        node.domain, node.op_type = domain, "GeluInHalf"
