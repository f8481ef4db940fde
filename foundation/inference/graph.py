"""One ONNX graph, run on one unpadded text at a time."""

import logging
from pathlib import Path

import numpy as np
import onnxruntime

from foundation.inference.spec import GPU_GRAPH_FILE, GRAPH_FILE

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
LONGEST_IN_BFLOAT16 = 256  # In tokens. With more, the runtime's kernel gives wrong sums.

logger = logging.getLogger(__name__)
onnxruntime.disable_telemetry_events()


class Graph:
    def __init__(self, path: Path, max_tokens: int, provider: str = CPU) -> None:
        options = onnxruntime.SessionOptions()
        # Texts side by side use the cores better than one text spread over them.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # Every text has its own length, so no pattern repeats.
        options.enable_cpu_mem_arena = False  # It would keep what the longest text took, for good.
        if max_tokens <= LONGEST_IN_BFLOAT16:  # For attention, on Arm. It rounds no more than int8 does.
            options.add_session_config_entry("mlas.enable_gemm_fastmath_arm64_bfloat16", "1")
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(path, options, providers=[provider])
        # Where CUDA does not start, the runtime takes the CPU without raising.
        self.device = "GPU" if CUDA in self._session.get_providers() else "CPU"
        self._input_names = [entry.name for entry in self._session.get_inputs()]

    def run(self, feed: dict[str, np.ndarray]) -> np.ndarray:
        return self._session.run(None, {name: feed[name] for name in self._input_names})[0][0]


def can_use_gpu() -> bool:
    """Whether the runtime was built for one. The machine may still have none."""
    return CUDA in onnxruntime.get_available_providers()


def fastest_graph(folder: Path, max_tokens: int) -> Graph:
    if can_use_gpu():
        try:
            return _on_gpu(folder / GPU_GRAPH_FILE, max_tokens)
        except Exception as error:  # The runtime's errors share no narrower class.
            logger.warning("The model in %s runs on the CPU. %s", folder, error)
    return Graph(folder / GRAPH_FILE, max_tokens)


def _on_gpu(path: Path, max_tokens: int) -> Graph:
    onnxruntime.preload_dlls()  # CUDA and cuDNN, where pip has installed them.
    graph = Graph(path, max_tokens, CUDA)
    if graph.device != "GPU":
        raise RuntimeError("CUDA did not start.")
    # A missing kernel or a full GPU shows only in a run.
    ones = np.ones((1, 8), np.int64)
    graph.run({"input_ids": ones, "attention_mask": ones, "token_type_ids": 0 * ones})
    return graph
