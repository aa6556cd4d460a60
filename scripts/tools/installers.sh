# shellcheck shell=bash
# What the install scripts share. A tool that cannot be installed is only a warning: its tests then
# report themselves as skipped.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
tools=${TRUEGREEN_TEST_TOOLS:-$root/target/tools}
mkdir -p "$tools/linked"

# Runs an installer unless it has already succeeded with this very list.
from_list() {
  local installer=$1 list=$root/scripts/tools/$2 done=$tools/$2
  cmp -s "$list" "$done" || { ("$installer" "$list") >&2 && cp "$list" "$done"; } ||
    echo "warning: could not install the tools in scripts/tools/$2" >&2
}

# in_venv FOLDER LIST
in_venv() {
  python3 -m venv --clear "$tools/$1" && "$tools/$1/bin/pip" install -q -r "$2"
}

# from_conda PROGRAM PACKAGE…
from_conda() {
  local program=$1
  shift
  command -v "$program" >/dev/null || [ -x "$tools/$program/bin/$program" ] ||
    micromamba create -q -y -p "$tools/$program" -c conda-forge "$@" >&2 ||
    echo "warning: $program is not on PATH, and micromamba could not install it" >&2
}

# Puts a program on the tests' PATH without the rest of its conda folder, which would hide the system's.
link() {
  [ ! -x "$tools/$1" ] || ln -sf "$tools/$1" "$tools/linked/"
}

# from_debian PACKAGE…
from_debian() {
  local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for package; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}"; } >&2 ||
    echo "warning: apt-get could not install ${missing[*]}" >&2
}
