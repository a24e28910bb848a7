#!/usr/bin/env bash
# Runs a command with llama.cpp's server on the weights of Ollama's $MODEL, which must be a SmolLM2, and with LLAMA_HOST set to its address.
# Run it under with-ollama.sh. It installs llama.cpp under .cache/ if you have none.
set -euo pipefail

cache=$(cd "$(dirname "$0")/.." && pwd)/.cache
PATH=$PATH:$cache/ollama/bin:$cache/llama/bin
command -v llama-server >/dev/null ||
  micromamba create --yes --quiet --prefix "$cache/llama" --override-channels --channel conda-forge 'llama.cpp=9222=cpu*' >&2

port=11445
while (exec 3<>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do port=$((port + 1)); done
weights=$(ollama show --modelfile "$MODEL" | sed -n 's/^FROM //p')
llama-server --model "$weights" --alias "$MODEL" --chat-template chatml --ctx-size 2048 --parallel 1 --host 127.0.0.1 --port $port >"$cache/llama.log" 2>&1 &
server=$!
trap 'kill $server' EXIT
until curl --noproxy '*' --silent --fail "http://127.0.0.1:$port/health" >/dev/null; do
  kill -0 $server || { echo "error: llama-server did not start. See $cache/llama.log." >&2 && exit 1; }
  sleep 0.25
done
LLAMA_HOST=http://127.0.0.1:$port/v1 "$@"
