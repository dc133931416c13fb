"""Classifying a new trip with a model file, and reviewing the result."""
