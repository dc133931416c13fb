"""Files in, a survey of footprints out."""
