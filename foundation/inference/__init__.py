"""Local models: compiled once to int8 ONNX for this CPU, then run without torch."""
