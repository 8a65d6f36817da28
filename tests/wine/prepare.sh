#!/usr/bin/env bash
# Builds, in the folder $1, a Wine prefix, a Windows Python and Windows wheels. What is there already is kept.
# Needs wine, wine64, gcc-mingw-w64-x86-64-win32 and micromamba, and the project's uv and pip on the PATH.
set -euo pipefail
project=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$1" && cd "$1"
export WINEPREFIX=$PWD/prefix WINEDLLOVERRIDES="mscoree,mshtml=" WINEDEBUG=-all

fetch() { [ -d "$1" ] || micromamba create --yes --quiet --prefix "$PWD/$1" --platform win-64 --channel conda-forge "$2"; }
fetch python python=3.12
fetch node nodejs=20 # Playwright's own is too new for Wine 8
# Wine 8 crashes at each of these two.
rm -f python/DLLs/_wmi.pyd
sed -i 's/hasattr(_winapi, "CopyFile2")/False/' python/Lib/shutil.py
cp -n python/Library/bin/*.dll python/DLLs # where python.org's installer puts them

uv pip compile --quiet --system-certs --no-header --no-annotate --python-platform windows --python-version 3.12 \
    --extra ocr "$project/pyproject.toml" >wanted.txt
cmp -s wanted.txt fetched.txt || pip download --quiet --no-deps --only-binary :all: --platform win_amd64 \
    --python-version 3.12 --dest wheels --requirement wanted.txt
cp wanted.txt fetched.txt

# Wine takes its code page from the locale's name alone.
mkdir -p locales
ln -sfn /usr/lib/locale/C.utf8 locales/zh_CN.UTF-8

[ -d prefix ] || wineboot --init
wine reg add 'HKCU\Software\Wine' /v Version /d win10 /f
wine reg add 'HKCU\Software\Wine\Drivers' /v Graphics /d null /f # windows open without a display
wine reg add 'HKCU\Software\Wine\WineDbg' /v ShowCrashDialog /t REG_DWORD /d 0 /f
wine reg add 'HKCU\Software\Wine\WineBrowser' /v Browsers /d "$PWD/browser" /f
printf '#!/bin/sh\necho "$1" >>"%s/opened"\n' "$PWD" >browser
chmod +x browser

# Wheels that are built with Rust need this function, which Wine 8 lacks.
x86_64-w64-mingw32-gcc -shared -o prefix/drive_c/windows/system32/bcryptprimitives.dll -x c - -ladvapi32 <<'C'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return SystemFunction036(data, size); }
C

# As the Microsoft Store's placeholder answers.
mkdir -p store
x86_64-w64-mingw32-gcc -o store/python.exe -x c - <<<'int main(void) { return 9009; }'
