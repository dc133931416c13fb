# Sourced by the scripts that run Windows programs on Linux. They need a display, such as xvfb-run's.
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
WORK=$ROOT/build/wine
VERSION=$(sed -n 's/^VERSION = "\(.*\)"/\1/p' "$ROOT/engine/version.py")
export LC_ALL=C.UTF-8 WINEPREFIX=$WORK/prefix WINEARCH=win64 WINEDEBUG=-all
# Wine 8 aborts when Python asks WMI about the system. Without wbemprox, Python asks another way.
export WINEDLLOVERRIDES="mscoree,mshtml,wbemprox,winemenubuilder.exe=;ucrtbase,mscms=n,b"

# Python under wine needs its standard streams to be pipes.
windows() { wine "$@" </dev/null 2>&1 | cat; }
