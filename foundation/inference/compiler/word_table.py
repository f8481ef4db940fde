"""The table of word vectors, which is most of a small model, in a file of its own.

The compiler, which copies a graph many times, works with a stub.
"""

from pathlib import Path

import onnx
import torch
from onnx.external_data_helper import set_external_data

FILE = "words.bin"
STUB_ROWS = 1009  # No other table has as many.


def set_apart(network: torch.nn.Module, folder: Path) -> int:
    """Leaves a stub in the network. Returns how many rows the table has."""
    tables = (module for module in network.modules() if isinstance(module, torch.nn.Embedding))
    table = max(tables, key=lambda module: module.num_embeddings)
    table.weight.detach().numpy().tofile(folder / FILE)
    table.weight, table.padding_idx = torch.nn.Parameter(torch.randn(STUB_ROWS, table.embedding_dim)), None
    return table.num_embeddings


def attach(path: Path, rows: int) -> None:
    model = onnx.load(path)
    [table] = [entry for entry in model.graph.initializer if entry.dims[:1] == [STUB_ROWS]]
    set_external_data(table, FILE)
    table.ClearField("raw_data")
    table.dims[0] = rows
    del model.graph.value_info[:]  # They may give the stub's shape.
    onnx.save(model, path)
