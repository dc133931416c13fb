"""What is concluded from curves and fitted models."""
