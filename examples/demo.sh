#!/usr/bin/env bash
# Runs an example on $MODEL, and names the files written. `make demo` calls it.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

example=examples/${EXAMPLE:-letter}
bin/sluice -C "$example" run --fresh --set "model.name=$MODEL" ${SEED:+--set "model.seed=$SEED"} |
  sed "s|^Wrote |&$example/|; s|^Report: |&$example/|"
