package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/config"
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

// withPaths gives a command the project of its arguments, which it turns into workspace paths. "-" is standard input.
func (a *app) withPaths(run func(context.Context, *input) error) handler {
	return func(ctx context.Context, args []string) error {
		if len(args) == 0 {
			args = []string{"."}
		}
		absolute := make([]string, len(args))
		for i, arg := range args {
			if arg == "-" {
				arg = a.stdinName
			}
			absolute[i] = realFolder(a.path(arg))
		}
		p, err := project.Open(ctx, a.folderFor(absolute), a.options)
		if err != nil {
			return err
		}
		defer p.Close()
		in := &input{Project: p, dir: a.dir}
		for i, arg := range args {
			relative, err := filepath.Rel(p.Config().Dir, absolute[i])
			if err != nil || !filepath.IsLocal(relative) {
				return fmt.Errorf("%s is outside the workspace, %s; use -C to work there", arg, p.Config().Dir)
			}
			in.paths = append(in.paths, filepath.ToSlash(relative))
			if arg == "-" {
				data, err := io.ReadAll(io.LimitReader(os.Stdin, facts.MaxSize+1))
				if err != nil {
					return err
				}
				in.overlay = map[string][]byte{in.paths[i]: data}
			}
		}
		collectRarely()
		return run(ctx, in)
	}
}

// hasProject reports whether a flag names a configuration, or the working folder has one.
func (a *app) hasProject() bool { return a.options.File != "" || config.Find(a.dir) != "" }

// folderFor returns the folder in which to open the project for some absolute paths.
func (a *app) folderFor(paths []string) string {
	first := folderOf(paths[0])
	if a.hasProject() {
		return a.dir
	} else if commonFolder(a.dir, paths) != a.dir { // With no project here, files elsewhere are checked where they are.
		return commonFolder(first, paths)
	} else if file := config.Find(first); file != "" { // A hook runs at the root of a repository, whose project may lie in a folder.
		shown, _ := filepath.Rel(a.dir, file)
		a.stderr.Notef("using %s; paths start from its folder", shown)
		return filepath.Dir(file)
	}
	return a.dir
}

// byProject groups arguments by the configuration above each, unless there is a project for them all.
func (a *app) byProject(args []string) (groups [][]string) {
	if len(args) < 2 || slices.Contains(args, "-") || a.hasProject() {
		return [][]string{args}
	}
	indexes := map[string]int{}
	for _, arg := range args {
		file := config.Find(folderOf(realFolder(a.path(arg))))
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

// realFolder resolves the links in a path's folder, as the workspace's own have been.
func realFolder(name string) string {
	folder := folderOf(name)
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return name
	}
	return filepath.Join(resolved, strings.TrimPrefix(name, folder))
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
