"""Loading and running models: files from the hub, windows of tokens, ONNX graphs and adapters."""

import os

# ONNX Runtime reads this on import, and would otherwise report its use to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
