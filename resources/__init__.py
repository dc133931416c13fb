"""Icons, templates and help, found the same way in a checkout, a wheel and a frozen build."""

from pathlib import Path


def resource_path(name: str) -> Path:
    return Path(__file__).parent / name
