"""Fitting a model, and watching it converge."""
