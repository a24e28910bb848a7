#!/usr/bin/env bash
# Builds an archive for each OS/ARCH given, and their checksums, in the folder named first. `make dist` runs it.
set -euo pipefail
mkdir -p "$1"
out=$(cd "$1" && pwd)
shift
version=$(git describe --tags --always --dirty 2>/dev/null || echo devel)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

archives=()
for platform; do
  name=sluice-$version-${platform/\//-}
  mkdir "$stage/$name"
  GOOS=${platform%/*} GOARCH=${platform#*/} go build -trimpath -ldflags=-s -o "$stage/$name/" ./cmd/sluice
  cp -R LICENSE README.md CHANGELOG.md docs "$stage/$name/"
  cp engine/internal/modules/bundled/quickjs.license "$stage/$name/LICENSE.quickjs"
  if [ "${platform%/*}" = windows ]; then
    archives+=("$name.zip")
    rm -f "$out/$name.zip"
    (cd "$stage" && zip -qr "$out/$name.zip" "$name")
  else
    archives+=("$name.tar.gz")
    COPYFILE_DISABLE=1 tar -czf "$out/$name.tar.gz" -C "$stage" "$name"
  fi
done

sum=(sha256sum)
command -v sha256sum >/dev/null || sum=(shasum -a 256)
cd "$out"
"${sum[@]}" "${archives[@]}" | tee SHA256SUMS
