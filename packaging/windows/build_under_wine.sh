#!/usr/bin/env bash
# Builds the Windows installer on Linux, into dist/. Needs Debian's nsis, besides what set_up_wine.sh needs.
#     xvfb-run -a packaging/windows/build_under_wine.sh
set -euo pipefail
source "$(dirname "$0")/wine.sh"
"$ROOT/packaging/windows/set_up_wine.sh"

WINEPATH="$(winepath -w "$WORK/python");$(winepath -w "$WORK/python/Library/bin")"
export WINEPATH
cd "$ROOT"
rm -rf build/sonargui dist/sonargui
windows "$WORK/python/python.exe" packaging/build.py --freeze-only
makensis -V2 -DVERSION="$VERSION" packaging/windows/installer.nsi
du -m "dist/sonargui-$VERSION-windows-setup.exe"
