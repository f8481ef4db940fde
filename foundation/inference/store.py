"""The folder of compiled models, which all processes and data folders share."""

import functools
import hashlib
import platform
import shutil
import sys
from pathlib import Path

import onnxruntime
from django.conf import settings
from django.utils.text import slugify
from filelock import FileLock

from foundation.errors import SetupError
from foundation.inference.graph import can_use_gpu
from foundation.inference.spec import Role
from foundation.processes import start_module

COMPILER = "foundation.inference.compiler"
FORMAT = 3  # Raise this when the compiler's output changes.
CPU_INFO = Path("/proc/cpuinfo")
X86_FEATURES = {"avx2", "avx512bw", "avx512_vnni", "avx_vnni", "avx_vnni_int8", "amx_int8"}
HALF_PRECISION = "asimdhp"
ARM_FEATURES = {"asimddp", "i8mm", HALF_PRECISION}


class ModelUnavailable(SetupError):
    code = "model_unavailable"
    retryable = True


def is_compiled(role: Role, name: str) -> bool:
    return _folder(role, name).is_dir()


def compiled_folder(role: Role, name: str) -> Path:
    """Downloads and compiles the model on first use. After that it needs no network."""
    folder = _folder(role, name)
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                _compile(role, name, folder)
    return folder


def _folder(role: Role, name: str) -> Path:
    # A model in a folder can be replaced under the same name.
    changed = max((file.stat().st_mtime for file in Path(name).glob("*.*")), default=0)
    # The weights are packed for one runtime's kernels.
    machine = onnxruntime.__version__, platform.machine(), _cpu_features(), can_use_gpu()
    identity = hashlib.sha256(f"{FORMAT} {role} {name} {changed} {machine}".encode()).hexdigest()
    return settings.MODEL_DIR / f"{slugify(Path(name).name)}-{identity[:12]}"


@functools.cache
def _cpu_features() -> list[str]:
    """They decide which kernels run, how their weights are packed, and whether x86 overflows on int8."""
    listed = CPU_INFO.read_text().split() if sys.platform == "linux" else []
    return sorted((X86_FEATURES | ARM_FEATURES).intersection(listed))


def _compile(role: Role, name: str, folder: Path) -> None:
    print(f"Downloading and compiling the {role} {name}. This happens once.", file=sys.stderr, flush=True)
    draft = Path(f"{folder}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    options = ["--gpu"] * can_use_gpu() + ["--half"] * (HALF_PRECISION in _cpu_features())
    # Or glibc keeps each copy of the weights that is freed, which doubles the compiler's memory.
    variables = {"MALLOC_MMAP_THRESHOLD_": str(2**20)}
    if start_module(COMPILER, role, name, str(draft), *options, stdout=2, variables=variables).wait():
        raise ModelUnavailable(
            f"The {role} {name} could not be downloaded or compiled; the server's log says why. Check its "
            "name, and that this machine reaches huggingface.co the first time a model is used."
        )
    draft.rename(folder)
