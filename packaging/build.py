"""Freeze the app and make this system's installer in dist/.

uv run --group freeze python packaging/build.py
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from engine.version import VERSION

HERE = Path(__file__).resolve().parent
DIST = HERE.parent / "dist"
BUILD = HERE.parent / "build"


def main() -> None:
    parser = argparse.ArgumentParser(description="Freeze sonargui and make this system's installer.")
    parser.add_argument("--freeze-only", action="store_true", help="make the program's folder and stop")
    freeze_only = parser.parse_args().freeze_only
    places = ("--distpath", DIST, "--workpath", BUILD)
    run(sys.executable, "-m", "PyInstaller", "-y", "--log-level", "WARN", *places, HERE / "sonargui.spec")
    if not freeze_only:
        package = {"win32": windows_installer, "darwin": disk_image}.get(sys.platform, linux_archive)
        print(package())


def windows_installer() -> Path:
    makensis = shutil.which("makensis") or Path(os.environ["PROGRAMFILES(X86)"], "NSIS", "makensis.exe")
    run(makensis, "-V2", f"-DVERSION={VERSION}", HERE / "windows" / "installer.nsi")
    return DIST / f"sonargui-{VERSION}-windows-setup.exe"


def disk_image() -> Path:
    """The spec has signed the app, if there is an identity to sign with."""
    image = DIST / f"sonargui-{VERSION}-macos-{platform.machine()}.dmg"
    with tempfile.TemporaryDirectory() as contents:
        run("ditto", DIST / "sonargui.app", Path(contents, "sonargui.app"))
        Path(contents, "Applications").symlink_to("/Applications")
        run(
            "hdiutil",
            "create",
            "-volname",
            "sonargui",
            "-srcfolder",
            contents,
            "-format",
            "ULMO",
            "-ov",
            image,
        )
    if identity := os.environ.get("MACOS_SIGNING_IDENTITY"):
        run("codesign", "--sign", identity, "--timestamp", image)
        if profile := os.environ.get("MACOS_NOTARY_PROFILE"):
            run("xcrun", "notarytool", "submit", image, "--keychain-profile", profile, "--wait")
            run("xcrun", "stapler", "staple", image)
    return image


def linux_archive() -> Path:
    name = DIST / f"sonargui-{VERSION}-linux-{platform.machine()}"
    return Path(shutil.make_archive(str(name), "gztar", DIST, "sonargui"))


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


if __name__ == "__main__":
    main()
