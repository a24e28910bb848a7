package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

// Changes are how a workspace differs from a revision.
type Changes struct {
	// Old has the bytes that the revision has of each file that has been edited or has gone. New has the files that it lacks.
	Old map[string][]byte
	New map[string]bool
	// Renamed has the earlier name of a new file that git takes for one that was moved.
	Renamed map[string]string
}

// Has reports whether a file has changed.
func (c Changes) Has(name string) bool { return c.New[name] || c.Old[name] != nil }

// Changes compares the workspace, submodules and all, with the last commit that HEAD and since have in common.
func (w *Workspace) Changes(ctx context.Context, since string) (Changes, error) {
	c := Changes{Old: map[string][]byte{}, New: map[string]bool{}, Renamed: map[string]string{}}
	if _, err := w.git(ctx, "rev-parse", "--git-dir"); err != nil {
		return c, fmt.Errorf("--changed needs git and a repository: %w", err)
	}
	base, err := w.git(ctx, "merge-base", "--end-of-options", since, "HEAD")
	if err != nil && since != "HEAD" {
		return c, fmt.Errorf("--changed=%s: git finds no commit that it shares with HEAD; "+
			"check its name, and fetch the history if this clone is shallow", since)
	}
	return c, w.addChanges(ctx, c, ".", strings.TrimSpace(base))
}

// addChanges adds the changes in the repository at a folder. If it does not have the base commit, all its files are new.
func (w *Workspace) addChanges(ctx context.Context, c Changes, folder, base string) error {
	const submodule = "160000"
	dir := filepath.Join(w.root.Name(), folder)
	raw, err := gitIn(ctx, dir, "", "diff", "--raw", "-z", "--no-abbrev", "--no-ext-diff", "--find-renames",
		"--ignore-submodules=none", "--relative", base, "--")
	if err != nil {
		return fs.WalkDir(w.FS(), folder, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == ".git" && entry.IsDir() {
				return fs.SkipDir
			}
			c.New[name] = err == nil && !entry.IsDir()
			return ctx.Err()
		})
	}
	others, err := gitIn(ctx, dir, "", "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	nested := map[string]string{}
	var names, blobs []string
	for fields := strings.FieldsFunc(raw, isNUL); len(fields) >= 2; fields = fields[2:] {
		about, name := strings.Fields(fields[0][1:]), path.Join(folder, fields[1]) // About has two modes, two objects and a status.
		if strings.HasPrefix(about[4], "R") {
			fields = fields[1:]
			c.New[path.Join(folder, fields[1])], c.Renamed[path.Join(folder, fields[1])] = true, name
		}
		switch {
		case about[1] == submodule:
			nested[name] = about[2]
		case about[0] == submodule || strings.Trim(about[2], "0") == "":
			c.New[name] = true
		default:
			names, blobs = append(names, name), append(blobs, about[2]+"\n")
		}
	}
	for name := range strings.FieldsFuncSeq(others, isNUL) {
		if strings.HasSuffix(name, "/") {
			nested[path.Join(folder, name)] = ""
		} else {
			c.New[path.Join(folder, name)] = true
		}
	}
	for name, commit := range nested {
		if err := w.addChanges(ctx, c, name, commit); err != nil {
			return err
		}
	}
	return c.readOld(ctx, dir, names, blobs)
}

func (c Changes) readOld(ctx context.Context, dir string, names, blobs []string) error {
	all, err := gitIn(ctx, dir, strings.Join(blobs, ""), "cat-file", "--batch=%(objectsize)")
	for _, name := range names {
		var size int
		header, rest, _ := strings.Cut(all, "\n")
		if _, unread := fmt.Sscanf(header+"\n", "%d\n", &size); unread != nil || size >= len(rest) {
			return fmt.Errorf("--changed: git cannot give the earlier version of %s; fetch the history if this clone is partial", name)
		}
		c.Old[name], all = append([]byte{}, rest[:size]...), rest[size+1:]
		delete(c.New, name)
	}
	return err
}
