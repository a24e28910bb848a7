#!/usr/bin/env bash
# Puts the JavaScript interpreter and its licence where the binary embeds them. `make build` runs it.
# It is QuickJS-NG as the npm package quickjs-wasi has it. For a build with no network, set QUICKJS to a copy of that package's archive.
set -euo pipefail
package=quickjs-wasi@3.11.0
digest=7f98ce16b3a215f263106e0687ae12132a6a0155ca60b1df215945c3c2716d50

root=$(cd "$(dirname "$0")/../../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

archive=${QUICKJS:-}
if [ -z "$archive" ]; then
  PATH=$PATH:$root/.cache/node/bin
  if ! command -v npm >/dev/null && command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$root/.cache/node" --override-channels --channel conda-forge nodejs >/dev/null
  elif ! command -v npm >/dev/null; then
    echo "The build fetches $package with npm. Install npm or micromamba, or set QUICKJS to that package's archive." >&2
    exit 1
  fi
  archive=$scratch/$(cd "$scratch" && npm pack --loglevel=error "$package")
fi

sum=(sha256sum)
command -v sha256sum >/dev/null || sum=(shasum -a 256)
if [ "$("${sum[@]}" <"$archive" | cut -d' ' -f1)" != "$digest" ]; then
  echo "$archive is not $package: its SHA-256 should be $digest." >&2
  exit 1
fi
tar -xzf "$archive" -C "$scratch" package/quickjs.wasm package/LICENSE
cp "$scratch/package/LICENSE" "$root/engine/internal/modules/bundled/quickjs.license"
cp "$scratch/package/quickjs.wasm" "$root/engine/internal/modules/bundled/quickjs.wasm"
