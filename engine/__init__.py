"""Bayesian wavelet functional mixed models of sonar echoes."""
