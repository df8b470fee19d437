"""From trained networks to verified ONNX graphs."""
