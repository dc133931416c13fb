"""The whole jobs that the window, the command line and the API share."""
