package lsp

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

// A checker holds the projects of the open documents. A project is not safe for concurrent use, so its lock is held around each use.
type checker struct {
	sync.Mutex
	options  project.Options
	projects map[string]*openProject
}

// An openProject has a nil Project while its configuration cannot be loaded, and err then says why.
type openProject struct {
	*project.Project
	dir string
	err error
}

// An outcome is the check of one version of a document.
type outcome struct {
	project *openProject
	// options check it again.
	options project.CheckOptions
	results []rules.Result
	// err says why nothing could be checked.
	err error
}

func (c *checker) close() {
	c.Lock()
	defer c.Unlock()
	for _, p := range c.projects {
		p.close()
	}
}

func (p *openProject) close() {
	if p.Project != nil {
		_ = p.Close() // Nothing has been written.
		p.Project = nil
	}
}

// refresh has each project look at its files again.
func (c *checker) refresh() {
	for _, p := range c.projects {
		if p.Project != nil {
			p.Refresh()
		}
	}
}

// folderOf returns a file's workspace: the folder of the configuration above it, or else the client's folder around it,
// or else its own folder.
func (c *checker) folderOf(path string, folders []string) string {
	if file := cmp.Or(c.options.File, config.Find(filepath.Dir(path))); file != "" {
		return filepath.Dir(file)
	}
	for _, folder := range folders {
		if _, inside := nameIn(folder, path); inside {
			return folder
		}
	}
	return filepath.Dir(path)
}

func nameIn(dir, path string) (name string, inside bool) {
	name, err := filepath.Rel(dir, path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// check runs the rules on a document, with the other open ones as they are in the editor.
func (c *checker) check(ctx context.Context, d *document, open []*document, folders []string) *outcome {
	dir := c.folderOf(d.path, folders)
	p := cmp.Or(c.projects[dir], &openProject{dir: dir})
	if c.projects[dir] = p; p.Project == nil {
		p.Project, p.err = project.Open(ctx, dir, c.options)
	}
	name, inside := nameIn(dir, d.path)
	o := &outcome{project: p, err: p.err}
	o.options = project.CheckOptions{Paths: []string{name}, Overlay: map[string][]byte{}, Editing: true}
	if p.err != nil || !inside {
		return o
	}
	for _, other := range append(open, d) {
		if name, inside := nameIn(dir, other.path); inside {
			o.options.Overlay[name] = p.Config().Encoding.Bytes(name, other.text)
		}
	}
	o.results, o.err = o.run(ctx, o.options)
	if p.err = o.err; o.err != nil {
		p.close() // It is opened afresh, since its configuration may have come or gone.
	}
	return o
}

func (o *outcome) run(ctx context.Context, options project.CheckOptions) ([]rules.Result, error) {
	results, err := o.project.Check(ctx, options)
	return slices.DeleteFunc(results, func(r rules.Result) bool { return r.Path != options.Paths[0] }), err
}

// with returns the options for the same check of another text.
func (o *outcome) with(text string) project.CheckOptions {
	options := o.options
	options.Overlay = maps.Clone(options.Overlay)
	options.Overlay[options.Paths[0]] = o.project.Config().Encoding.Bytes(options.Paths[0], text)
	return options
}
