#!/usr/bin/env bash
# Tests what `./dev package` has made: run.sh BUILD NODE, as root. All downloading is done first, so
# that the tests can run in a network that has only loopback.
set -euo pipefail
umask 022

build_dir=$(realpath "$1")
node=$2
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
root=$build_dir/clean-root
log=$build_dir/packages/clean-root.log
trap 'tail -n 20 "$log" >&2' ERR

# shellcheck disable=SC1091
read -r system release < <(. /etc/os-release && echo "${ID^} $VERSION_CODENAME")

# Prints where this machine's apt gets a component of its own release.
mirror_of() {
    apt-get indextargets --format "\$(REPO_URI)" "Origin: $system" "Release: $release" \
        "Component: $1" | sed -n 1p
}

in_root() {
    systemd-nspawn --quiet --register=no --keep-unit --console=pipe --resolv-conf=bind-host \
        --directory "$root" --bind-ro "$build_dir/packages:/srv/packages" "$@"
}

# The root is kept for the next run, with what it has downloaded. The tests never write to it.
: >"$log"
if [[ ! -e $root/is-whole ]]; then
    echo "dev: making a clean root in $root" >&2
    rm -rf --one-file-system "$root"
    [[ -n $(mirror_of main) ]] || apt-get update >>"$log"
    mirror=$(mirror_of main)
    components=main
    [[ -z $(mirror_of universe) ]] || components+=,universe
    mkdir "$root"
    # debootstrap fails under a path with a space in it. Only it sees this mount.
    # shellcheck disable=SC2016
    unshare --mount sh -ec 'mount --bind "$0" /mnt; exec debootstrap "$@"' "$root" \
        --variant=minbase --include=systemd --components="$components" \
        "$release" /mnt "${mirror:?apt has no source for $release}" >>"$log"
    touch "$root/is-whole"
fi
mapfile -t libraries < <(sed -n 's/^ \(lib[a-z0-9.-]*-dev\).*/\1/p' "$here/../../packaging/debian/control")
in_root sh -ec 'apt-get update
    apt-get install --yes --download-only --no-install-recommends /srv/packages/tickyard*.deb "$@"' \
    sh git rpm cmake gcc g++ make pkg-config protobuf-c-compiler protobuf-compiler libprotobuf-dev \
    "${libraries[@]}" >>"$log" 2>&1
trap - ERR

export TICKYARD_BUILD=$build_dir
unshare --net sh -ec 'ip link set lo up; exec "$@"' sh \
    "$node" --test --test-concurrency=2 --test-reporter=spec "$here"/*.test.mjs
