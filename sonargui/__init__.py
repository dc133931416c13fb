"""The sonargui window and command line."""
