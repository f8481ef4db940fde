"""One ONNX graph, run on one unpadded text at a time."""

import ctypes
import logging
import mmap
from pathlib import Path

import numpy as np
import onnxruntime
import psutil

from foundation.inference.spec import GPU_GRAPH_FILE, GRAPH_FILE, WEIGHTS_FILE

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
LONGEST_IN_BFLOAT16 = 256  # In tokens. With more, the runtime's kernel gives wrong sums.
SMALLEST_MAPPED = 2**14  # Bytes. Smaller weights stay in the graph.

logger = logging.getLogger(__name__)
onnxruntime.disable_telemetry_events()


class Graph:
    def __init__(self, path: Path, max_tokens: int, provider: str = CPU) -> None:
        self._session = onnxruntime.InferenceSession(path, _options(max_tokens), providers=[provider])
        self._weights = str(path.resolve().with_name(WEIGHTS_FILE))
        # Where CUDA does not start, the runtime takes the CPU without raising.
        self.device = "GPU" if CUDA in self._session.get_providers() else "CPU"
        self._input_names = [entry.name for entry in self._session.get_inputs()]

    def run(self, feed: dict[str, np.ndarray]) -> np.ndarray:
        return self._session.run(None, {name: feed[name] for name in self._input_names})[0][0]

    def give_back_weights(self) -> None:
        """On Linux. The next run finds them in the system's file cache, unless that memory was needed."""
        for area in psutil.Process().memory_maps(grouped=False):
            if area.path == self._weights and not area.anonymous:  # Such a page would have been written to.
                start, end = (int(address, 16) for address in area.addr.split("-"))
                ctypes.CDLL(None).madvise(
                    ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED
                )


def save_packed(source: Path, target: Path, max_tokens: int) -> None:
    """With the weights in a file beside it, laid out as this CPU's kernels read them.

    The runtime then maps that file in place of holding a copy. So processes share the weights, only the words
    in use take memory, and the system can take all of it back.
    """
    options = _options(max_tokens)
    options.optimized_model_filepath = str(target)
    for name, value in {
        "optimized_model_external_initializers_file_name": WEIGHTS_FILE,
        "optimized_model_external_initializers_min_size_in_bytes": str(SMALLEST_MAPPED),
        "save_external_prepacked_constant_initializers": "1",
    }.items():
        options.add_session_config_entry(f"session.{name}", value)
    onnxruntime.InferenceSession(source, options, providers=[CPU])


def _options(max_tokens: int) -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    # Texts side by side use the cores better than one text spread over them.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # Every text has its own length, so no pattern repeats.
    options.enable_cpu_mem_arena = False  # It would keep what the longest text took, for good.
    if max_tokens <= LONGEST_IN_BFLOAT16:  # For attention, on Arm. It rounds no more than int8 does.
        options.add_session_config_entry("mlas.enable_gemm_fastmath_arm64_bfloat16", "1")
    options.log_severity_level = 3
    return options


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
