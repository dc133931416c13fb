"""Models, projects and tables on disk."""
