#!/usr/bin/env bash
# Installs the peers under .cache/ if they are missing, and runs every benchmark. Linux only.
set -euo pipefail
cd "$(dirname "$0")/../.."
peers=$PWD/.cache/peers

[ -d "$peers/node_modules/@rumdl" ] || npm install --silent --no-audit --no-fund --prefix "$peers" rumdl@0.2.75
command -v lychee >/dev/null || [ -x "$peers/conda/bin/lychee" ] ||
  micromamba create --yes --quiet --prefix "$peers/conda" --override-channels --channel conda-forge lychee=0.23.0 >/dev/null
[ -z "${STYLE:-}" ] || command -v vale >/dev/null || [ -x "$peers/vale/bin/vale" ] ||
  micromamba create --yes --quiet --prefix "$peers/vale" --override-channels --channel conda-forge vale=3.13 >/dev/null
# rumdl's own binary, since its npm launcher would add Node's start-up to its time.
native=$(find "$peers/node_modules/@rumdl" -type f -name rumdl | sort | tail -n 1)
PATH=$PWD/bin:$(dirname "$native"):$PATH:$peers/conda/bin:$peers/vale/bin

go build -o "$peers/bench" ./cmd/bench
XDG_CACHE_HOME=$peers/cache "$peers/bench" "$@"
echo
# An edit in the editor, on the last folder, with the style as its pack.
if [ -n "${STYLE:-}" ]; then
  sluice import vale "$STYLE" >"$peers/style.toml" 2>/dev/null
  DIR=$(realpath "${@: -1}") PACK=$peers/style.toml go test -run '^$' -bench Edit -benchtime 10000x -timeout 1h ./engine/internal/lsp
fi
go test -run '^$' -bench Call ./wasmhost
go test -run '^$' -bench Attack -benchtime 1x ./wasmhost
go test -run '^$' -bench Replay ./engine/internal/journal
