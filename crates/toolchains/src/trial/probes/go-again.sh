# Runs kept test binaries as `go test -json` would, without its build, and until one fails.
# Arguments: Go, a pattern, whether to stop at a failure, and each package's import path and folder.
board=$(dirname "$0") go=$1 pattern=$2 stops=$3 ended=0
shift 3

run() (
  package=$1 folder=$2
  set --
  while IFS= read -r word; do set -- "$@" "$word"; done <"$board/go$folder/.kept/command"
  cd "$folder" && exec "$go" tool test2json -t -p "$package" "$@" "-test.run=$pattern" "-test.failfast=$stops"
)

while [ $# -gt 0 ]; do
  run "$1" "$2" || ended=1
  [ "$ended$stops" = 1true ] && break
  shift 2
done
exit $ended
