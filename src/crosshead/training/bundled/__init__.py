"""Training the bundled family: its data, its two heads, and their export."""
