package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

// An input is a project and the files and folders that a command was given.
type input struct {
	*project.Project
	paths []string
	// dir is the working folder.
	dir string
	// overlay has standard input, if that is one of the paths.
	overlay map[string][]byte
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
	p, err := project.Open(ctx, g.dir, g.options())
	if err == nil && p.Config().File == "" && commonFolder(g.dir, absolute) != g.dir {
		// With no project here, files elsewhere are checked where they are.
		_ = p.Close()
		p, err = project.Open(ctx, commonFolder(folderOf(absolute[0]), absolute), g.options())
	} else if file := config.Find(folderOf(absolute[0])); err == nil && p.Config().File == "" && file != "" {
		// A hook runs at the root of a repository, whose project may lie in a folder.
		_ = p.Close()
		p, err = project.Open(ctx, filepath.Dir(file), g.options())
		shown, _ := filepath.Rel(g.dir, file)
		fmt.Fprintln(os.Stderr, "sluice:", terminal.Line("using "+shown+"; paths start from its folder"))
	}
	if err != nil {
		return nil, err
	}
	in := &input{Project: p, dir: g.dir}
	for i, arg := range args {
		if err := in.add(arg, absolute[i], stdin); err != nil {
			return nil, errors.Join(err, p.Close())
		}
	}
	return in, nil
}

// byProject groups arguments by the configuration above each, unless the working folder has one or a flag names one.
func (g *globals) byProject(args []string) (groups [][]string) {
	if len(args) < 2 || g.file != "" || slices.Contains(args, "-") || config.Find(g.dir) != "" {
		return [][]string{args}
	}
	indexes := map[string]int{}
	for _, arg := range args {
		file := config.Find(folderOf(realFolder(g.path(arg))))
		if _, known := indexes[file]; !known {
			indexes[file], groups = len(groups), append(groups, nil)
		}
		groups[indexes[file]] = append(groups[indexes[file]], arg)
	}
	return groups
}

// tree returns the workspace as the command's rules see it.
func (in *input) tree() *rules.Tree {
	files := in.Tree(in.paths...).Options()
	files.Overlay = in.overlay
	return files.NewTree()
}

// rules returns those given after -e. The path of a script that is there from the working folder is made to start from the workspace.
func (in *input) rules(lines []string) []string {
	lines = slices.Clone(lines)
	for i, line := range lines {
		if !rules.IsScript(line) {
			continue
		} else if !filepath.IsAbs(line) {
			line = filepath.Join(in.dir, line)
		}
		relative, _ := filepath.Rel(in.Config().Dir, realFolder(line))
		if _, err := os.Stat(line); err == nil && filepath.IsLocal(relative) {
			lines[i] = filepath.ToSlash(relative)
		}
	}
	return lines
}

func (in *input) add(arg, absolute string, stdin io.Reader) error {
	relative, err := filepath.Rel(in.Config().Dir, absolute)
	if err != nil || !filepath.IsLocal(relative) {
		return fmt.Errorf("%s is outside the workspace, %s; use -C to work there", arg, in.Config().Dir)
	}
	name := filepath.ToSlash(relative)
	in.paths = append(in.paths, name)
	if arg != "-" {
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(stdin, facts.MaxSize+1))
	in.overlay = map[string][]byte{name: data}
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
