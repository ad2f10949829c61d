#!/bin/sh
# Usage: compile.sh DOTNET OUT ARGUMENT...
# Compiles against .NET Standard, which comes with every SDK, so that the result runs on any
# runtime and the build needs no network. With only DOTNET, checks that there is such an SDK.
set -eu
dotnet=$1
shift
sdk=$("$dotnet" --list-sdks | sed -n '$s/^\([^ ]*\) \[\(.*\)\]$/\2\/\1/p')
version=${sdk##*/}
test -f "$sdk/ref/netstandard.dll" && test "${version%%.*}" -ge 8 || exit 1
test $# -gt 0 || exit 0
out=$1
shift
exec "$dotnet" "$sdk/Roslyn/bincore/csc.dll" -nologo -noconfig -nostdlib -optimize -deterministic \
  -warnaserror "-r:$sdk/ref/netstandard.dll" "-out:$out" "$@"
