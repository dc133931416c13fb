"""Where along the echo terrains differ, and checks of the model."""
