package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"sluice.example/sluice/engine/report"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

// An input is a project and the files and folders that a command was given.
type input struct {
	*project
	tree  *rules.Tree
	paths []string
	// newTree is the workspace as it is now.
	newTree func() *rules.Tree
}

// openPaths turns arguments into workspace paths. "-" is standard input, read as the file stdinName.
func (g *globals) openPaths(ctx context.Context, args []string, stdin io.Reader, stdinName string) (*input, error) {
	if len(args) == 0 {
		args = []string{"."}
	}
	absolute := make([]string, len(args))
	for i, arg := range args {
		if arg == "-" {
			arg = stdinName
		}
		absolute[i] = realFolder(g.path(arg))
	}
	settings, err := g.settings(g.dir, g.configFile())
	if err == nil && settings.File == "" && commonFolder(g.dir, absolute) != g.dir {
		// With no project here, files elsewhere are checked where they are.
		settings, err = g.settings(commonFolder(folderOf(absolute[0]), absolute), "")
	}
	if err != nil {
		return nil, err
	}
	p, err := openProject(ctx, settings)
	if err != nil {
		return nil, err
	}
	// A report quotes the very faults that rules look for, so it is checked only when it is named.
	reports := slices.DeleteFunc(report.Files(p.Report.Dir), func(name string) bool { return slices.Contains(absolute, filepath.Join(p.Dir, name)) })
	hidden := func(name string) bool { return slices.Contains(reports, name) && report.IsSaved(p.workspace, name) }
	in := &input{project: p, newTree: func() *rules.Tree { return rules.NewTree(p.workspace.Without(hidden), p.Links) }}
	in.tree = in.newTree()
	for i, arg := range args {
		if err := in.add(arg, absolute[i], stdin); err != nil {
			p.close()
			return nil, err
		}
	}
	return in, nil
}

func (in *input) options() rules.Options {
	return rules.Options{Paths: in.paths, Untrusted: workflow.Written(in.Stages, in.Vars)}
}

func (in *input) add(arg, absolute string, stdin io.Reader) error {
	relative, err := filepath.Rel(in.Dir, absolute)
	if err != nil || !filepath.IsLocal(relative) {
		return fmt.Errorf("%s is outside the workspace, %s; use -C to work there", arg, in.Dir)
	}
	name := filepath.ToSlash(relative)
	in.paths = append(in.paths, name)
	if arg != "-" {
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(stdin, facts.MaxSize+1))
	in.tree.Put(name, data)
	return err
}

// realFolder resolves the links in a path's folder, as the workspace's own have been.
func realFolder(name string) string {
	folder := folderOf(name)
	resolved, err := filepath.EvalSymlinks(folder)
	switch {
	case err != nil:
		return name
	case folder == name:
		return resolved
	}
	return filepath.Join(resolved, filepath.Base(name))
}

func folderOf(name string) string {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return name
	}
	return filepath.Dir(name)
}

// commonFolder climbs from dir until it exists and holds every path.
func commonFolder(dir string, paths []string) string {
	for _, name := range paths {
		for dir != filepath.Dir(dir) {
			if relative, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(relative) && folderOf(dir) == dir {
				break
			}
			dir = filepath.Dir(dir)
		}
	}
	return dir
}
