"""The Gaussian model: pooled statistics, and a sampler with every random effect integrated out."""
