# Read by bash before the commands of a page, which run in an empty folder.
set -Euo pipefail
# 141 is a pipe closed early, as by head.
trap 'status=$?; ((status == 141)) || { echo "line $LINENO: exit $status: $BASH_COMMAND" >&2; exit $status; }' ERR

# go finds the clone's packages from this folder, through $GOWORK, whether a page names them as ./path
# or as module/path@version. Tests and generators are only planned: one would run this test again,
# and the other would write in the clone.
go() {
	local word words=()
	for word; do
		[[ $word == ./* && -d $CLONE/${word%/...} ]] && word=$CLONE/${word#./}
		[[ $word == github.com/covary-go/covary*@* ]] && word=${word%@*}
		words+=("$word")
	done
	case $1 in
	test | generate) command go "$1" -n "${words[@]:1}" 2>"$GOBIN/plan" || { tail "$GOBIN/plan" >&2; return 1; } ;;
	get) command go list "${words[@]:1}/..." ;;
	*) command go "${words[@]}" ;;
	esac
}
