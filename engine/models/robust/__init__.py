"""The robust model: Metropolis moves on the Laplace likelihood itself."""
