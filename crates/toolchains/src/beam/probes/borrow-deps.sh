# Readies the build folder $2 for rebar3, with the dependencies that are installed in $1.
# What an earlier run built of the project's own apps goes: rebar3 tells changes by whole seconds.
set -e
# rebar3 links to the sources of the project's apps, and fetches those of the others.
is_own() { [ -L "$1/src" ] || [ ! -d "$1/src" ]; }

for app in "$2"/*/lib/*; do
  if [ ! -L "$app" ] && is_own "$app"; then rm -rf "$app"; fi
done
rm -rf "$2"/*/extras "$2"/*/logs "$2"/*/cover

for app in "$1"/*/lib/* "$1"/*/plugins/*; do
  copy=$2${app#"$1"}
  if [ -L "$app" ] || is_own "$app"; then continue; fi
  if [ ! -e "$copy" ] || [ -n "$(find "$app" -prune -newer "$copy")" ]; then
    rm -rf "$copy"
    mkdir -p "${copy%/*}"
    cp -pR "$app" "$copy"
  fi
done
