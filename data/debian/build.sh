#!/bin/sh
# Builds the packages into the folder $1. Debian's tools want debian/ at the top of the source and
# write beside it, so they work on a copy.
set -eu
umask 022
source=$(readlink -f "$(dirname "$0")/../..")
output=$(readlink -m "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work/perfmonitor"
cd "$source"
cp -R src data po docs meson.build meson_options.txt "$work/perfmonitor"
cp -R data/debian "$work/perfmonitor/debian"
{ cat LICENSE; echo; cat data/debian/libiberty.notice; } >"$work/perfmonitor/debian/copyright"
cd "$work/perfmonitor"
DEB_BUILD_OPTIONS="noautodbgsym ${DEB_BUILD_OPTIONS-}" dpkg-buildpackage --build=binary --no-sign >&2

mkdir -p "$output"
rm -f "$output"/*perfmonitor*.deb
mv "$work"/*.deb "$output"
ls "$output"/*.deb
