#!/usr/bin/env bash
# Runs a command with an Ollama that has a model, and with MODEL set to its name.
#
#   MODEL  an Ollama model to use; it is pulled if it is missing
#   SIZE   with no MODEL, which SmolLM2 to fetch and import: 1.7B, 360M or 135M
#
# With neither, it uses granite3.3:2b if the Ollama has it, and else SmolLM2-1.7B.
# It uses the Ollama that is running; else starts the installed one on loopback
# and stops it afterwards; else installs one under .cache/.
set -euo pipefail

cache=$(cd "$(dirname "$0")/.." && pwd)/.cache
server=

say() { printf '%s\n' "$*" >&2; }
die() { say "error: $*"; exit 1; }
answers() { curl --noproxy '*' --silent --fail --max-time 3 "$1/api/version" >/dev/null; }

stop_server() {
  [ -z "$server" ] || { kill "$server" && wait "$server"; } 2>/dev/null || true
}

# Reads OLLAMA_HOST as Ollama does: only a bare host gets port 11434.
configured_url() {
  local host=${OLLAMA_HOST:-127.0.0.1}
  host=${host%/}
  case $host in
    *://*) ;;
    :*) host=http://127.0.0.1$host ;;
    *:[0-9]*) host=http://$host ;;
    *) host=http://$host:11434 ;;
  esac
  printf '%s' "${host/0.0.0.0/127.0.0.1}"
}

find_program() {
  PATH=$PATH:$cache/ollama/bin
  command -v ollama >/dev/null && return
  command -v micromamba >/dev/null ||
    die "Ollama is not installed. Get it from https://ollama.com/download, and run this again."
  say "Installing Ollama 0.24.0 under .cache/ollama"
  micromamba create --yes --quiet --prefix "$cache/ollama" --override-channels --channel conda-forge 'ollama=0.24.0=cpu*' >&2
}

start_server() {
  local port=11435 home=$HOME
  find_program
  while (exec 3<>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do port=$((port + 1)); done
  export OLLAMA_HOST=127.0.0.1:$port
  # The user's own Ollama keeps the user's models. Ours keeps them beside itself.
  [ "$(command -v ollama)" != "$cache/ollama/bin/ollama" ] || home=$cache/home
  mkdir -p "$home"
  say "Starting Ollama on $OLLAMA_HOST; its log is .cache/ollama.log"
  # On a CPU, flash attention halves the speed of a long prompt.
  HOME=$home OLLAMA_NO_CLOUD=1 OLLAMA_FLASH_ATTENTION=0 ollama serve >"$cache/ollama.log" 2>&1 &
  server=$!
  for _ in $(seq 120); do
    answers "http://$OLLAMA_HOST" && return
    kill -0 "$server" 2>/dev/null || break
    sleep 0.25
  done
  die "Ollama did not start. See $cache/ollama.log."
}

has_model() {
  curl --noproxy '*' --silent --fail "$(configured_url)/api/tags" | grep -iF -e "\"$MODEL\"" -e "\"$MODEL:latest\"" >/dev/null
}

import_smollm2() {
  local name=SmolLM2-$1-Instruct quantisation=q8_0 file
  local weights=$cache/weights/$name
  [ "$1" != 1.7B ] || quantisation=q4_K_M
  mkdir -p "$weights"
  for file in config.json generation_config.json tokenizer.json tokenizer_config.json special_tokens_map.json model.safetensors; do
    [ ! -f "$weights/$file" ] || continue
    say "Fetching $name/$file from Hugging Face"
    curl --fail --location --retry 3 --progress-bar --continue-at - --output "$weights/$file.part" \
      "https://huggingface.co/HuggingFaceTB/$name/resolve/main/$file" ||
      die "The download failed. Run this again to resume it, or pass MODEL=name to use a model that you have."
    mv "$weights/$file.part" "$weights/$file"
  done
  say "Importing it as $MODEL ($quantisation); this can take a few minutes"
  # Ollama's own template would close a reply that Sluice has begun, so the model could not continue one.
  cat >"$weights.Modelfile" <<EOF
FROM ./$name
TEMPLATE """{{ range \$i, \$m := .Messages }}{{ if \$i }}<|im_end|>
{{ end }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if and (eq (len (slice \$.Messages \$i)) 1) (ne .Role "assistant") }}<|im_end|>
<|im_start|>assistant
{{ end }}{{ end }}"""
PARAMETER stop <|im_end|>
PARAMETER stop <|im_start|>
EOF
  ollama create "$MODEL" --quantize "$quantisation" --file "$weights.Modelfile" >"$cache/import.log" 2>&1 ||
    die "The import failed. See $cache/import.log."
  rm -r "$weights" "$weights.Modelfile" # Ollama has its own copy now
}

command -v curl >/dev/null || die "curl is needed. Install it, and run this again."
mkdir -p "$cache"
trap stop_server EXIT
trap 'exit 130' INT TERM

if answers "$(configured_url)"; then
  say "Using the Ollama at $(configured_url | sed 's|//.*@|//xxxxx@|')"
else
  start_server
fi

named=${MODEL:-}
size=${SIZE:-1.7B}
export MODEL=${named:-granite3.3:2b}
if [ -z "$named" ] && { [ -n "${SIZE:-}" ] || ! has_model; }; then
  MODEL=smollm2:$(printf '%s' "$size" | tr '[:upper:]' '[:lower:]')
fi
say "Using the model $MODEL"
if ! has_model; then
  find_program
  if [ -n "$named" ]; then
    ollama pull "$MODEL" >&2 || die "Cannot get the model $MODEL. Check its name against \`ollama list\`."
  else
    import_smollm2 "$size"
  fi
fi

"$@"
