#!/bin/sh
# Prints what POTFILES must hold: po/list-files.sh > po/POTFILES
set -eu
cd "$(dirname "$0")/.."
{
  ls data/*.in
  grep -rlE --include='*.[ch]' '\b(N?_|ngettext)\(("|$)' src
  grep -l 'translatable=' ui/*.ui
} | LC_ALL=C sort
