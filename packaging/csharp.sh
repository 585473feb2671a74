#!/usr/bin/env bash
# Makes the C# client's packages, for NuGet and for Unity, in BUILD/packages.
set -euo pipefail

build_dir=$(realpath "$1")
cd "$(dirname "${BASH_SOURCE[0]}")/../clients/csharp"
version=$(sed -n 's/.*<Version>\(.*\)<.*/\1/p' Tickyard.Client.csproj)
output=$build_dir/packages
tarball=$output/com.tickyard.client-$version.tgz

echo "dev: making the C# client's packages" >&2
dotnet pack --disable-build-servers -v quiet -p:ContinuousIntegrationBuild=true \
    --artifacts-path "$build_dir/dotnet/pack" --output "$output" >&2
# Unity wants all of it in a folder named "package".
tar -czf "$tarball" --sort=name --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX \
    --mtime="@$(git log -1 --format=%ct)" package
printf '%s\n' "$output/Tickyard.Client.$version.nupkg" "$tarball"
