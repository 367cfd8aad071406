"""Trains the model `ink`. tools/train-ink runs it, and docs/ink-model.md describes it."""
