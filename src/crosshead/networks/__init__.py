"""Torch modules only: encoders, decoders, their starts and their losses."""
