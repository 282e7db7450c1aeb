"""One trainer for every family of models: presets, tasks, the loop, checkpoints and export."""
