"""Weights that `benchmarks/fitting` has fitted. They lie beside the module that uses them."""

import json
from pathlib import Path
from typing import Any


def weights_file(module_file: str) -> Path:
    return Path(module_file).with_suffix(".json")


def fitted_weights(module_file: str) -> dict[str, Any]:
    return json.loads(weights_file(module_file).read_bytes())
