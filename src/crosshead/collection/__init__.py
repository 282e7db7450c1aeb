"""Many texts at once: vectors, named groups, search, and the same work on Ray."""
