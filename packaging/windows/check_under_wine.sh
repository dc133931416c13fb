#!/usr/bin/env bash
# Installs the Windows build under wine, runs the main job in it, upgrades it and uninstalls it.
#     xvfb-run -a packaging/windows/check_under_wine.sh
set -euo pipefail
source "$(dirname "$0")/wine.sh"
INSTALLED="$WINEPREFIX/drive_c/Mes outils é/sonargui"
DATA="$WINEPREFIX/drive_c/Forêt humide"
SHORTCUT="$WINEPREFIX/drive_c/users/$(whoami)/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/sonargui.lnk"
SETUP="$ROOT/dist/sonargui-$VERSION-windows-setup.exe"
sonargui() { windows "$INSTALLED/sonargui.exe" "$@"; }
set -x

rm -rf "$INSTALLED" "$DATA"
mkdir -p "$DATA"
cd "$DATA"
# NSIS takes the rest of the line as the folder, and refuses the quotes that one argument would get.
windows "$SETUP" /S '/D=C:\Mes' outils 'é\sonargui'
test -f "$SHORTCUT"
windows reg query 'HKCU\Software\Classes\sonargui.project\shell\open\command' | grep -a sonargui-app.exe

sonargui self-test
sonargui example 'relevé 1'
sonargui fit 'relevé 1\train' -o 'C:\Forêt humide\modèle 1.h5' --json | grep '"converged": true'
sonargui classify 'modèle 1.h5' 'relevé 1\new' -o 'résultat 1.csv'
grep '^footprint,predicted' 'résultat 1.csv'

cp 'modèle 1.h5' "$INSTALLED/mine.h5"
touch "$INSTALLED/sonargui-libraries/from-an-older-version.dll"
windows "$SETUP" /S
test ! -e "$INSTALLED/sonargui-libraries/from-an-older-version.dll"
sonargui --version

windows "$INSTALLED/uninstall-sonargui.exe" /S
wineserver --wait
test "$(ls -A "$INSTALLED")" = mine.h5
test ! -e "$SHORTCUT"
test -f 'modèle 1.h5'
echo "The Windows build passed."
