"""The networks as filling runs them: exported to ONNX, so that torch is never loaded."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from masktween.errors import InputError
from masktween.labels import Pixels

BACKBONE, TRANSFORMER = "backbone.onnx", "transformer.onnx"
_PROVIDERS = ("CUDAExecutionProvider", "CPUExecutionProvider")
_SLOWER = ["SkipLayerNormFusion"]  # than the two steps that it joins, on narrow tokens
_BYTES_A_RUN = 2**19  # of the first input; more would only spill from the processor's cache


class Network:
    """Each call takes one core, and several threads may call at once."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        offered = [name for name in _PROVIDERS if name in onnxruntime.get_available_providers()]
        try:
            self._session = onnxruntime.InferenceSession(
                path.read_bytes(), options, offered, disabled_optimizers=_SLOWER
            )
        except Exception as error:  # its errors have no narrower base
            raise InputError(f"{path}: missing, damaged or of another model") from error
        self._names = [given.name for given in self._session.get_inputs()]
        self._on_cpu = self._session.get_providers()[0] == _PROVIDERS[-1]

    def __call__(self, *inputs: Pixels) -> Pixels:
        count = len(inputs[0])
        size = max(_BYTES_A_RUN // inputs[0][0].nbytes, 1) if self._on_cpu else count
        parts = ([one[start : start + size] for one in inputs] for start in range(0, count, size))
        return np.concatenate([self._run(part) for part in parts])

    def _run(self, inputs: Sequence[Pixels]) -> Pixels:
        found: Pixels = self._session.run(None, dict(zip(self._names, inputs, strict=True)))[0]
        return found
