"""One ONNX graph, run on one unpadded text at a time."""

from pathlib import Path

import numpy as np
import onnxruntime

onnxruntime.disable_telemetry_events()


class Graph:
    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        # Texts side by side use the cores better than one text spread over them.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # Every text has its own length, so no pattern repeats.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        self._input_names = [entry.name for entry in self._session.get_inputs()]

    def run(self, feed: dict[str, np.ndarray]) -> np.ndarray:
        return self._session.run(None, {name: feed[name] for name in self._input_names})[0][0]
