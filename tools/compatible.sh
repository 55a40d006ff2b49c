#!/usr/bin/env bash
# Fails if a Go name that the last release's user docs show has changed, and CHANGELOG.md does not name it. All of main counts as released, so that is both
# the commit that last changed tools/released, and the remote main branch where there is one.
set -euo pipefail
cd "$(dirname "$0")/.."
go=${GO:-go}
apidiff=$("$go" -C tools tool -n apidiff)
module=$("$go" list -m)
# A release's API never changes, but the form in which it is saved depends on Go and on apidiff.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/crdshift/api/$("$go" env GOVERSION)-$(git hash-object tools/go.mod)
mkdir -p "$cache"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# isPromised RELEASE NAME
isPromised() {
	git grep -qE "[.\`]$2\b|\b$2:" "$1" -- README.md docs examples ':!docs/architecture.md' ':!docs/testing.md' && ! grep -qE "[.\`]$2\b" CHANGELOG.md
}

for release in $({ git log -1 --format=%H -- tools/released && git merge-base HEAD origin/main 2>/dev/null || true; } | sort -u); do
	if [ ! -s "$cache/$release" ]; then
		mkdir "$work/$release"
		git archive "$release" | tar -x -C "$work/$release"
		(cd "$work/$release" && "$apidiff" -m -w "$cache/$release.$$" "$module")
		mv "$cache/$release.$$" "$cache/$release"
	fi
	"$apidiff" -m -incompatible "$cache/$release" "$module" >"$work/changes" 2>"$work/log" || { cat "$work/log" >&2 && exit 1; }
	breaks=$(while read -r change; do # such as "- ./conversion.(*Registry).Convert: removed"
		name=${change%%[:,]*}
		if [[ $change == "- package "* ]] || isPromised "$release" "${name##*[. ]}"; then echo "$change"; fi
	done <"$work/changes")
	if [ -n "$breaks" ]; then
		printf 'These changes break programs that were written against %s:\n%s\n' "$release" "$breaks" >&2
		exit 1
	fi
	echo "The Go API is compatible with $release."
done
