STD := engine/internal/modules/bundled/std.wasm
QUICKJS_WASM := engine/internal/modules/bundled/quickjs.wasm
export CGO_ENABLED := 0
# Every tool gets the same flag, so that they share one build cache.
export GOFLAGS += -trimpath
# Property tests draw the same inputs each time. A seed of 0 draws new ones.
export RAPID_SEED ?= 1

.PHONY: build install dist test-clients test-sites test-install std guests test test-race test-model test-guests test-registry lint lint-guests bench eval demo clean

build: std
	go build -o bin/sluice ./cmd/sluice

PREFIX ?= $(HOME)/.local
install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/sluice "$(DESTDIR)$(PREFIX)/bin/sluice"

PLATFORMS ?= $(foreach os,linux darwin windows,$(os)/amd64 $(os)/arm64)
DIST ?= bin/dist
dist: std
	@cmd/sluice/dist.sh "$(DIST)" $(PLATFORMS)

# The binary embeds the std module and the JavaScript interpreter.
# Without the commit stamp, the module's digest changes only with its source.
std: $(QUICKJS_WASM)
	GOOS=wasip1 GOARCH=wasm go build -buildvcs=false -ldflags=-s -o $(STD) ./guests/std

$(QUICKJS_WASM): engine/internal/modules/quickjs.sh
	engine/internal/modules/quickjs.sh

test: std
	go test ./...

# The race detector needs cgo and a C compiler. The product needs neither.
# Unless told not to, it has each process sleep for a second as it exits, and the transcripts start thousands.
# Compiling a module under it takes a minute, so the plain binary compiles std first, and the other tests with modules are skipped.
RACE := CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -race
RACE_CACHE := $(CURDIR)/.cache/race
test-race: build
	$(RACE) -skip TestGoodDrafts/.*-json ./engine/... ./rules/...
	rm -rf "$(RACE_CACHE)" && echo Tea. | XDG_CACHE_HOME="$(RACE_CACHE)" bin/sluice check -e std/repetition -
	TEST_CACHE="$(RACE_CACHE)" $(RACE) -run TestScripts -skip '/^(mod_.*|check_saved|text_rules|released)$$' ./cmd/sluice

# One short run of the smallest SmolLM2 on a real Ollama, and one on llama.cpp's server.
test-model: std
	SIZE=135M examples/with-ollama.sh examples/with-llama-cpp.sh go test -count=1 -tags model -run TestRealModel ./cmd/sluice

# The Rust and AssemblyScript guests. These need cargo with the wasm32-unknown-unknown target, and npm.
CRATES := guests/conformance/rust examples/modules/cjk-spacing
PACKAGES := guests/conformance/assemblyscript examples/modules/acronyms
export CARGO_TARGET_DIR ?= $(CURDIR)/.cache/target

guests: build
	for dir in $(CRATES) $(PACKAGES); do bin/sluice mod build $$dir || exit; done

test-guests: guests
	PROBES="$(CURDIR)/guests/conformance/rust/rust.wasm:$(CURDIR)/guests/conformance/assemblyscript/assemblyscript.wasm" go test -count=1 ./guests/conformance
	cargo test --quiet --manifest-path examples/modules/cjk-spacing/Cargo.toml
	npm --prefix examples/modules/acronyms --silent test
	npm --prefix examples/spelling install --silent && npm --prefix examples/spelling run --silent build && bin/sluice mod test examples/spelling
	go test -count=1 -tags tools -run TestToolchains ./cmd/sluice

# This needs docker-registry, skopeo and ssh-keygen.
test-registry: std
	go test -count=1 -tags tools -run TestRegistry ./cmd/sluice

# Other people's programs: an MCP client, SARIF's schema, Chromium, GNU parallel, Neovim and pre-commit.
test-clients: std
	npm --prefix cmd/sluice/testdata/clients install --silent --legacy-peer-deps
	go test -count=1 -tags tools -run TestClients ./cmd/sluice

# This needs hugo, and mkdocs with pymdown-extensions.
test-sites:
	go test -count=1 -tags tools -run TestGenerators ./rules

# The Linux archive, and an install from a clone of the last commit.
test-install: std
	go test -count=1 -tags tools -run TestInstall ./cmd/sluice

# The packages that have files of their own for Windows are vetted for it too.
lint:
	go vet -tags tools,model ./...
	GOOS=windows go vet ./engine/internal/workspace ./engine/internal/command ./wasmhost/internal/worker
	golangci-lint run --build-tags tools,model

lint-guests: guests
	for dir in guests/rust $(CRATES); do cargo clippy --quiet --all-targets --target wasm32-unknown-unknown --manifest-path $$dir/Cargo.toml -- -D warnings || exit; done
	for dir in $(PACKAGES); do (cd $$dir && npx asc assembly/*.ts --noEmit) || exit; done

# DIRS are the folders of Markdown to measure on. STYLE may be the folder of a Vale style, to run on the first. BEFORE may be the full path of an earlier build.
DIRS ?= docs
bench: build
	@cmd/bench/run.sh $(DIRS)

# EVAL is jobs, extract, `strict FILE`, `claims FILE`, `ifeval FILE` or `fix FOLDER`; see cmd/eval. Results are kept in .cache/eval until you remove them.
EVAL ?= jobs
eval: build
	go build -o bin/eval ./cmd/eval
	@examples/with-ollama.sh bin/eval $(EVAL)

demo: build
	@examples/with-ollama.sh examples/demo.sh

clean:
	rm -rf bin $(STD) $(QUICKJS_WASM) examples/*/output
