#!/usr/bin/env bash
# Usage: download.sh RELEASE-URL OS ARCH DIR
# Puts a release's binary in DIR, for the GitHub Action. OS and ARCH are spelled as GitHub's runners spell them.
# The exit status is 3 if the release has no such archive, and then the caller builds from source.
set -euo pipefail
release=$1 os=$2 arch=$3 dir=$4
unavailable=3

case $os in
Linux) os=linux suffix=tar.gz binary=crdshift ;;
macOS) os=darwin suffix=tar.gz binary=crdshift ;;
Windows) os=windows suffix=zip binary=crdshift.exe ;;
*) exit $unavailable ;;
esac
case $arch in
X64) arch=amd64 ;;
ARM64) arch=arm64 ;;
*) exit $unavailable ;;
esac
archive=crdshift_${os}_$arch.$suffix

mkdir -p "$dir"
dir=$(cd "$dir" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
for file in checksums.txt "$archive"; do
	curl --fail --silent --show-error --location --retry 3 --output "$file" "$release/$file" || exit $unavailable
done

sum=$(if command -v sha256sum >/dev/null; then sha256sum "$archive"; else shasum -a 256 "$archive"; fi)
if ! grep -q "^${sum%% *} .*$archive\$" checksums.txt; then
	echo "$release/$archive does not match its checksum" >&2
	exit 1
fi
if [ "$suffix" = zip ]; then unzip -q "$archive" "$binary"; else tar -xzf "$archive" "$binary"; fi
mv "$binary" "$dir/"
