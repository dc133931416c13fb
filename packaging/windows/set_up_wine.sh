#!/usr/bin/env bash
# Makes a Windows Python with the app's libraries, and a wine prefix that can run it, in build/wine.
# Needs uv, micromamba, and Debian's wine, wine64 and binutils.
set -euo pipefail
source "$(dirname "$0")/wine.sh"
mkdir -p "$WORK"
cd "$WORK"
PYTHON=$(<"$ROOT/.python-version")

[ -d python ] || micromamba create -qy -p "$WORK/python" --platform win-64 -c conda-forge "python=$PYTHON"
[ -d icu ] || micromamba create -qy -p "$WORK/icu" --platform win-64 -c conda-forge icu=78
uv export -q --project "$ROOT" --no-dev --group freeze --no-emit-project --no-hashes -o requirements.txt
uv build -q --wheel --clear -o wheel "$ROOT"
uv pip install -q --python-platform x86_64-pc-windows-msvc --python-version "$PYTHON" --only-binary :all: \
    --link-mode copy --target python/Lib/site-packages --reinstall-package sonargui \
    -r requirements.txt wheel/*.whl

[ -f prefix/ready ] && exit
wine wineboot --init
wine winecfg -v win10
# With no debugger named, a crash ends the program instead of waiting in a dialog.
wine reg add 'HKLM\Software\Microsoft\Windows NT\CurrentVersion\AeDebug' /v Debugger /d "" /f

# Qt and Rust need system libraries that wine 8 lacks. These stand-ins stay in the prefix and never ship.
stand_in() {
    local name=$1
    shift
    { printf 'LIBRARY %s.dll\nEXPORTS\n' "$name"; cat; } >"$name.def"
    ld -m i386pep --shared -e 0 -o "$name.dll" "$@" "$name.def"
}
objdump -p python/Lib/site-packages/PySide6/Qt6Core.dll |
    awk '/DLL Name:/ { in_icu = /icuuc/; next } in_icu && NF == 3 { print $3 " = icuuc78." $3 "_78" }' |
    stand_in icuuc
printf '%s\n' .text '.globl fail' 'fail: xor %eax, %eax' ret | as -o fail.elf
objcopy -O pe-x86-64 fail.elf fail.obj
printf '%s = fail\n' OpenColorProfileW CloseColorProfile GetColorProfileFromHandle WcsCreateIccProfile |
    stand_in mscms fail.obj
echo 'ProcessPrng = advapi32.SystemFunction036' | stand_in bcryptprimitives
cp --remove-destination {icuuc,mscms,bcryptprimitives}.dll icu/Library/bin/icu{uc,dt}78.dll python/ucrtbase.dll \
    prefix/drive_c/windows/system32/
wineserver --wait
touch prefix/ready
