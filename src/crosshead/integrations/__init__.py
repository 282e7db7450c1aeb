"""Crosshead's chunks for retrieval frameworks. Each module needs the extra of its name."""

PATH_SEPARATOR = " > "  # many vector stores take no lists as metadata
