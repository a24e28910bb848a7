STD := cmd/sluice/internal/bundled/module/std.wasm
export CGO_ENABLED := 0

.PHONY: build std test test-model lint demo clean

build: std
	go build -trimpath -o bin/sluice ./cmd/sluice

# Without the commit stamp, the module's digest changes only with its source.
std:
	GOOS=wasip1 GOARCH=wasm go build -trimpath -buildvcs=false -ldflags=-s -o $(STD) ./guests/std

test: std
	go test ./...

# One short run against a real Ollama and the smallest SmolLM2.
test-model: std
	SIZE=135M examples/with-ollama.sh go test -count=1 -tags model -run TestRealModel ./cmd/sluice

lint:
	go vet ./...
	golangci-lint run

demo: build
	@examples/with-ollama.sh examples/demo.sh

clean:
	rm -rf bin $(STD) examples/*/output
