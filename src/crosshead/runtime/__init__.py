"""A model folder on onnxruntime and numpy. Sees neither torch nor a file format."""
