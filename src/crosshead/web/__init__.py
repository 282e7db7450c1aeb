"""The HTTP API and the page to edit outlines in."""
