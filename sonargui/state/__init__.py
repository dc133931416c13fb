"""What is open, without any widget. Views subscribe to it."""
