# One folder with the windowed app and the console program, on every system. build.py runs this.
import os
import plistlib
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules, copy_metadata

HERE = Path(SPECPATH)
ROOT = HERE.parent
sys.path[:0] = [str(HERE), str(ROOT)]

from assets import write_assets
from pruning import UNUSED_MODULES, pruned

from engine.version import NUMERICAL_LIBRARIES, VERSION

ASSETS = Path(workpath) / "assets"
write_assets(ASSETS)


def windows_version(name, description):
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, VERSION.split(".")), 0)
    strings = {
        "FileDescription": description,
        "FileVersion": VERSION,
        "OriginalFilename": f"{name}.exe",
        "ProductName": "sonargui",
        "ProductVersion": VERSION,
    }
    table = info.StringTable("040904B0", [info.StringStruct(*entry) for entry in strings.items()])
    language = info.VarFileInfo([info.VarStruct("Translation", [0x409, 1200])])
    return info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table]), language])


def with_pythons_own(binaries):
    """One library of each name is kept, and Python may need a newer one than Qt finds on the system."""
    for name, source, kind in binaries:
        own = Path(sys.base_prefix, "lib", name)
        yield name, str(own) if kind == "BINARY" and own.is_file() else source, kind


def program(name, description, console):
    options = {}
    if sys.platform == "win32":
        options = {"icon": str(ASSETS / "sonargui.ico"), "version": windows_version(name, description)}
    elif sys.platform == "darwin":
        options = {
            "codesign_identity": os.environ.get("MACOS_SIGNING_IDENTITY") or None,
            "entitlements_file": str(HERE / "macos" / "entitlements.plist"),
        }
    return EXE(
        modules,
        analysis.scripts,
        exclude_binaries=True,
        name=name,
        console=console,
        contents_directory="sonargui-libraries",  # the uninstaller removes it, so no other app may share it
        upx=False,
        **options,
    )


analysis = Analysis(
    [str(HERE / "launcher.py")],
    pathex=[str(ROOT)],
    hiddenimports=[*collect_submodules("engine"), *collect_submodules("sonargui")],
    datas=[
        (str(ROOT / "resources"), "resources"),
        (str(ASSETS / "THIRD-PARTY-NOTICES.txt"), "."),
        *(entry for library in NUMERICAL_LIBRARIES for entry in copy_metadata(library)),
    ],
    excludes=UNUSED_MODULES,
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "SVG"]}},
    module_collection_mode={"engine": "py"},  # numba caches only functions that have a source file
)
modules = PYZ(analysis.pure)
folder = COLLECT(
    program("sonargui-app", "sonargui", console=False),
    program("sonargui", "sonargui command line", console=True),
    pruned(list(with_pythons_own(analysis.binaries))),
    pruned(analysis.datas),
    name="sonargui",
    upx=False,
)

if sys.platform == "darwin":
    plist = plistlib.loads((HERE / "macos" / "Info.plist").read_bytes())
    BUNDLE(
        folder,
        name="sonargui.app",
        icon=str(ASSETS / "sonargui.icns"),
        bundle_identifier=plist["CFBundleIdentifier"],
        version=VERSION,
        info_plist=plist | {"CFBundleVersion": VERSION},
    )
