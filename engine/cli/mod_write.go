package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/scaffold"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/wasmhost"
)

func (a *app) modNew(_ context.Context, args []string) error {
	guide, err := scaffold.New(a.lang, a.path(args[0]), args[0])
	if err == nil {
		fmt.Fprintf(a.stdout, "Wrote %s. %s\n", args[0], guide)
	}
	return err
}

func (a *app) modBuild(ctx context.Context, m *modules.Manager, args []string) error {
	arg := append(args, ".")[0]
	if m.PackFile(arg) == "" {
		_, err := a.buildModule(ctx, m, arg)
		return err
	}
	path, data, pack, err := m.BuildPack(ctx, m.PackFile(arg), a.output)
	if err == nil {
		fmt.Fprintf(a.stdout, builtFormat, path, len(data),
			terminal.Count(len(pack.Rules), "rule"), terminal.Count(len(pack.Files), "file"), rules.Digest(data))
	}
	return err
}

const builtFormat = "Built %s: %d bytes, %s, %s\n  sha256:%s\n"

// buildModule builds the project in dir to the file that -o names, or else to DIR/NAME.wasm.
func (a *app) buildModule(ctx context.Context, m *modules.Manager, dir string) (*wasmhost.Module, error) {
	output := cmp.Or(a.output, filepath.Join(dir, filepath.Base(a.path(dir))+".wasm"))
	if err := scaffold.Build(ctx, a.path(dir), a.path(output), os.Stderr); errors.Is(err, scaffold.ErrNoProject) {
		return nil, err
	} else if err != nil {
		return nil, failure.Incomplete(err)
	}
	module, err := m.Open(ctx, a.path(output))
	if err == nil {
		fmt.Fprintf(a.stdout, builtFormat, output, module.Size,
			terminal.Count(len(module.Checkers), "checker"), terminal.Count(len(module.Tools), "tool"), module.Digest)
	}
	return module, err
}
