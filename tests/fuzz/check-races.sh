#!/usr/bin/env bash
# Builds in build-races with ThreadSanitizer, and runs the tests that use threads, or those named.
set -euo pipefail
cd "$(dirname "$0")/../.."
build=$PWD/build-races
export CC=${CC:-clang}
(($#)) || set -- output-queue round-trips store selection fact-sums session clrlog-reader traces-formats \
  traces-runtimes collector-run collector-attach remote-via window-exploring window-recording

if [[ ! -f $build/build.ninja ]]; then
  mkdir -p "$build"
  # shellcheck disable=SC2046
  $CC -c -fPIC $(pkg-config --cflags gio-2.0) tests/fuzz/glib-order.c -o "$build/glib-order.o"
  ar rc "$build/libglib-order.a" "$build/glib-order.o"
  wraps=$(nm "$build/glib-order.o" | sed -n 's/.* T __wrap_/-Wl,--wrap=/p' | xargs)
  meson setup "$build" -Db_sanitize=thread -Db_lundef=false -Doptimization=1 \
    -Dc_link_args="$wraps $build/libglib-order.a"
fi
ninja -C "$build"

rm -f "$build"/race.*
status=0
export TSAN_OPTIONS="ignore_noninstrumented_modules=1 atexit_sleep_ms=0 log_path=$build/race"
G_SLICE=always-malloc \
  meson test -C "$build" --no-rebuild --num-processes 1 -t 5 "$@" || status=1
for report in "$build"/race.*; do
  [[ ! -f $report ]] || { cat "$report" && status=1; }
done
exit "$status"
