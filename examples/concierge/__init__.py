"""A shop assistant. The model judges; the register holds the facts."""
