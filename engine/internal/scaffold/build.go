package scaffold

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// ErrNoProject matches the error for a folder that holds no module's source.
var ErrNoProject = errors.New("has no .go file, Cargo.toml or assembly/index.ts; start a module with `sluice mod new NAME`")

// Build compiles the project in dir to the file output. The tools' own messages go to log.
func Build(ctx context.Context, dir, output string, log io.Writer) error {
	has := func(glob string) bool {
		found, _ := fs.Glob(os.DirFS(dir), glob)
		return found != nil
	}
	switch t := (toolchain{dir, log}); {
	case has("Cargo.toml"):
		return buildRust(ctx, t, output)
	case has("assembly/index.ts"):
		return buildAssemblyScript(ctx, t, output)
	case has("*.go"):
		return buildGo(ctx, t, output)
	}
	return fmt.Errorf("%s %w", dir, ErrNoProject)
}

// A toolchain runs a language's programs in a project's folder.
type toolchain struct {
	dir string
	log io.Writer
}

// run returns a program's standard output. Home says where to get the program.
func (t toolchain) run(ctx context.Context, home string, env []string, argv ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stderr = t.dir, t.log
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, fmt.Errorf("%s is not installed; get it from %s", argv[0], home)
	} else if err != nil {
		return nil, fmt.Errorf("%s failed (%w); its messages are above", argv[0], err)
	}
	return out, nil
}

func buildGo(ctx context.Context, t toolchain, output string) error {
	if err := checkFacts(t.dir); err != nil {
		return err
	}
	_, err := t.run(ctx, "https://go.dev/dl", []string{"GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0"},
		"go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s", "-o", output, ".")
	return err
}

// The SDK imports WASI's two functions itself, so the most widely packaged target is enough.
const rustTarget = "wasm32-unknown-unknown"

func buildRust(ctx context.Context, t toolchain, output string) error {
	const home = "https://rustup.rs"
	library, err := t.run(ctx, home, nil, "rustc", "--print", "target-libdir", "--target", rustTarget)
	if err != nil {
		return err
	}
	if _, err := os.Stat(strings.TrimSpace(string(library))); err != nil {
		return errors.New("this Rust cannot build WebAssembly; run `rustup target add " + rustTarget + "`")
	}
	messages, err := t.run(ctx, home, nil, "cargo", "build", "--release", "--target", rustTarget, "--message-format=json-render-diagnostics")
	if err != nil {
		return err
	}
	built := ""
	for line := range bytes.Lines(messages) {
		var artifact struct{ Filenames []string }
		_ = json.Unmarshal(line, &artifact) // Other lines of the output are about other things.
		for _, name := range artifact.Filenames {
			if filepath.Ext(name) == ".wasm" {
				built = name
			}
		}
	}
	wasm, err := os.ReadFile(built)
	if err != nil {
		return errors.New(`cargo built no .wasm file; set crate-type = ["cdylib"] under [lib] in Cargo.toml`)
	}
	return os.WriteFile(output, wasm, 0o666)
}

// buildAssemblyScript leaves the compiler's flags to the project's own build script.
func buildAssemblyScript(ctx context.Context, t toolchain, output string) error {
	const home = "https://nodejs.org"
	if _, err := os.Stat(filepath.Join(t.dir, "node_modules", "assemblyscript")); err != nil {
		if _, err := t.run(ctx, home, nil, "npm", "install", "--no-audit", "--no-fund"); err != nil {
			return err
		}
	}
	_, err := t.run(ctx, home, nil, "npm", "run", "--silent", "build", "--", "--outFile", output)
	return err
}
