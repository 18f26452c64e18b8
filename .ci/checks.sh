#!/usr/bin/env bash
# SPDX-License-Identifier: LGPL-2.1-or-later
#
# What the check-NAME scripts share. Each works in _build-NAME, which it leaves for a look.

set -euo pipefail

ci=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
source=$(dirname "$ci")
work=$source/_build-${0##*/check-}

# Empties the work folder and enters it.
start_afresh() {
  # A Debian root, and what ran in it, belongs to root.
  rm -rf "$work" 2>/dev/null || sudo rm -rf "$work"
  mkdir "$work"
  cd "$work"
}

# clone_sources DIR: makes a repository whose one commit is the tree as it stands.
clone_sources() {
  local git=(git -C "$1" -c user.name=test -c user.email=)

  git init --quiet "$1"
  "${git[@]}" --work-tree="$source" add --all
  "${git[@]}" commit --quiet --message=Sources
  "${git[@]}" reset --quiet --hard
}

# make_root NAME [ARCHITECTURE]: makes a minimal Debian 13 in the work folder.
make_root() {
  "$ci/debian-root" create "$work/$1" "${@:2}" >"$work/$1.log"
}

# in_root NAME COMMAND...
in_root() {
  "$ci/debian-root" run "$work/$1" "${@:2}"
}

# install_in_root NAME ARGUMENT...: the arguments are those of apt-get.
install_in_root() {
  in_root "$1" env DEBIAN_FRONTEND=noninteractive apt-get -qq --yes --no-install-recommends \
    "${@:2}" >>"$work/$1.log"
}
