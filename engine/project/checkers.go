package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/ask"
	"sluice.example/sluice/engine/internal/command"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

func (s *setup) runner() command.Runner { return command.Runner{Dir: s.Dir, Allowed: s.AllowCommands} }

// checker makes the checker of a rule that is not an expression.
func (s *setup) checker(ctx context.Context, spec rules.Spec) (api.Checker, error) {
	switch {
	case spec.Wasm != "":
		return s.modules.Checker(ctx, spec)
	case spec.Script != "":
		return s.scriptChecker(ctx, spec)
	case spec.Ask != "":
		checker, err := ask.Checker(spec.Args) // It checks only the arguments, and an asker runs the rule.
		checker.Version = s.Model.Judge
		return checker, err
	}
	checker, err := s.runner().Checker(spec.Command, spec.Args)
	// The digest of each file in the command joins the rule's version, except for documents that a stage writes.
	files := s.wholeWorkspace()
	files.Base = s.listed
	tree, written := files.NewTree(), workflow.Written(s.Stages, s.Vars)
	for _, arg := range spec.Command {
		name := path.Clean(filepath.ToSlash(arg))
		isDocument := slices.ContainsFunc(written, func(glob string) bool {
			return glob == name || strings.Contains(glob, "*") && rules.Covers([]string{glob}, name)
		})
		if isDocument {
			continue
		}
		if digest := tree.FileDigest(name); digest != "" {
			checker.Version += digest
			s.dependOn(name)
		}
	}
	return checker, err
}

func (s *setup) scriptChecker(ctx context.Context, spec rules.Spec) (api.Checker, error) {
	data, isPacked := spec.Packed[spec.Script]
	if isPacked {
		return s.modules.ScriptChecker(ctx, spec, data)
	}
	name := path.Clean(strings.ReplaceAll(spec.Script, `\`, "/"))
	if !filepath.IsLocal(name) {
		return api.Checker{}, fmt.Errorf("%s is outside the workspace; copy it in, and write its path from %s", spec.Script, s.Dir)
	}
	s.dependOn(name)
	tree := s.wholeWorkspace().NewTree()
	data, err := tree.ReadFile(name)
	if near, ok := tree.Nearest(name); ok && errors.Is(err, fs.ErrNotExist) {
		return api.Checker{}, fmt.Errorf("there is no script %s; did you mean %q?", name, near)
	} else if errors.Is(err, fs.ErrNotExist) {
		return api.Checker{}, fmt.Errorf("there is no script %s; write its path from %s", name, s.Dir)
	} else if err != nil {
		return api.Checker{}, fmt.Errorf("cannot read the script %s: %w", name, err)
	}
	return s.modules.ScriptChecker(ctx, spec, data)
}

// tool makes a custom tool, bound to its timeout.
func (s *setup) tool(ctx context.Context, spec workflow.ToolSpec) (tool api.Tool, err error) {
	if spec.Wasm == "" {
		spec.Timeout = cmp.Or(spec.Timeout, rules.DefaultCommandTimeout)
		tool, err = s.runner().Tool(spec.Command, spec.Params)
	} else {
		module, name, findErr := s.modules.Find(ctx, spec.Wasm, spec.Timeout)
		err = cmp.Or(findErr, module.Err)
		if err == nil {
			tool, err = module.Tool(name)
		}
	}
	run := tool.Run
	tool.Run = func(ctx context.Context, pass *api.Pass) (string, error) {
		pass.Timeout = spec.Timeout
		return run(ctx, pass)
	}
	return tool, err
}
