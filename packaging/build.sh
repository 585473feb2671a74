#!/usr/bin/env bash
# Makes the source archive, and from it the debs and the rpms, in BUILD/packages. `./dev package`
# runs this once BUILD has the pages.
set -euo pipefail
umask 022

build_dir=$(realpath "$1")
cd "$(dirname "${BASH_SOURCE[0]}")/.."
version=$(sed -n 's/^#define TYD_VERSION "\(.*\)"/\1/p' core/include/tickyard/base.h)
name=tickyard-$version
output=$build_dir/packages
archive=$output/$name.tar.gz

# The packaging tools can't work under a path with a space in it, which BUILD may have.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    echo "dev: $*" >&2
    exit 1
}

check_version() {
    [[ $2 == "$version" ]] || fail "$1 has the version $2, but TYD_VERSION is $version"
}

# Keeps a command's output in a log, whose end is shown if it fails.
logged() {
    local log=$output/$1.log
    shift
    "$@" &>"$log" || { tail -n 20 "$log" >&2 && fail "$1 failed; its whole log is $log"; }
}

# It takes the files as they are now, committed or not.
make_archive() {
    local tree=$work/archive/$name file page
    mkdir -p "$tree"
    git ls-files -z --cached --others --exclude-standard | while IFS= read -r -d '' file; do
        [[ ! -e $file ]] || printf '%s\0' "$file"
    done | xargs -0 cp --parents -t "$tree"
    for page in "$build_dir"/web/pages/*/; do
        install -D -m 644 -t "$tree/web/built/$(basename "$page")" "$page/page_files.h"
        find "$page" -maxdepth 1 -name 'LICENSE.*' -exec cp -t "$tree/web/built" {} +
    done
    cp /usr/share/common-licenses/Apache-2.0 "$tree/web/built" # which LICENSE.protobuf only names
    tar -C "$work/archive" -czf "$archive" --sort=name --owner=0 --group=0 --numeric-owner \
        --mode=u=rwX,go=rX --mtime="@$(git log -1 --format=%ct)" "$name"
}

make_debs() (
    mkdir "$work/deb"
    tar -C "$work/deb" -xf "$archive"
    cd "$work/deb/$name"
    cp -r packaging/debian .
    logged deb dpkg-buildpackage --build=binary --no-sign
    mv ../*deb "$output"
)

# This system's rpm database is empty, so it can't vouch for the build's dependencies.
make_rpms() {
    logged rpm rpmbuild -ta "$archive" --nodeps --load packaging/rpm/debian.macros \
        --define "_topdir $work/rpm" --define "_dbpath $work/rpm/database"
    mv "$work"/rpm/RPMS/*/*.rpm "$work"/rpm/SRPMS/*.rpm "$output"
}

check_version packaging/debian/changelog \
    "$(dpkg-parsechangelog -l packaging/debian/changelog -S Version | sed 's/-.*//')"
check_version packaging/rpm/tickyard.spec "$(sed -n 's/^Version: *//p' packaging/rpm/tickyard.spec)"
rm -rf "$output"
mkdir -p "$output"
for step in archive debs rpms; do
    echo "dev: making the $step" >&2
    "make_$step"
done
printf '%s\n' "$archive" "$output"/*deb "$output"/*.rpm
