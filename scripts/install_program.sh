#!/bin/sh
# usage: install_program.sh PROGRAM PREFIX
# Puts the program and its shell completions under PREFIX.
set -eu

program=$1 prefix=$2
# `sudo make install` would build as root, who may not have Swift; so only this step asks for sudo.
if ! { mkdir -p "$prefix/bin" 2>/dev/null && [ -w "$prefix/bin" ]; } && [ "$(id -u)" != 0 ]; then
  exec sudo "$0" "$@"
fi
mkdir -p "$prefix/bin"
install -s -m 755 "$program" "$prefix/bin/scanloom"

completions() {
  mkdir -p "$prefix/share/$2"
  "$program" completions "$1" >"$prefix/share/$2/$3"
}
completions bash bash-completion/completions scanloom
completions zsh zsh/site-functions _scanloom
completions fish fish/vendor_completions.d scanloom.fish
