"""A physical simulation of sonar echoes from point scatterers."""
