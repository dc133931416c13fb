"""Models, channels and settings, side by side."""
