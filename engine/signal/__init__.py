"""Recordings in, aligned echo envelopes out."""
