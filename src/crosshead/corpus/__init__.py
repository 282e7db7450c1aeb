"""Dumps, folders and tables as training examples, with splits and statistics."""
