"""Local models: compiled once to int8 ONNX for this CPU, then run without torch."""

# After these, a process gives memory back, and then its large models too.
IDLE_SECONDS = 30
LONG_IDLE_SECONDS = 300  # Whoever is in a conversation has asked again by then.
