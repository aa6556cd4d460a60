# For `go test -exec`: runs a test binary, and keeps it with its arguments if it reached a mutant.
board=$(dirname "$0")
"$@"
ended=$?
kept=$board/go$PWD/.kept
if grep -qF "$PWD" "$board/journal" && mkdir -p "$kept" && cp "$1" "$kept/"; then
  binary=$kept/$(basename "$1")
  shift
  # Go removes the folders that these name.
  printf '%s\n' "$binary" "$@" | grep -vE '^-test\.(gocoverdir|coverprofile|testlogfile)=' >"$kept/command"
fi
exit $ended
