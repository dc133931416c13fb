"""The Bayesian models and their samplers."""
