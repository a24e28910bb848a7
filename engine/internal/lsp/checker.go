package lsp

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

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

func (p *openProject) close() {
	if p.Project != nil {
		_ = p.Close() // Nothing has been written.
		p.Project = nil
	}
}

// refresh has each project look at its files again.
func (s *server) refresh() {
	for _, p := range s.projects {
		if p.Project != nil {
			p.Refresh()
		}
	}
}

// folderOf returns a file's workspace: the folder of the configuration above it, or else the client's folder around it,
// or else its own folder.
func (s *server) folderOf(path string) string {
	if file := cmp.Or(s.options.File, config.Find(filepath.Dir(path))); file != "" {
		return filepath.Dir(file)
	}
	for _, folder := range s.folders {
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

// check runs the rules on a document, with the other open ones as they are in the editor, unless that has been done.
func (s *server) check(ctx context.Context, d *document) *outcome {
	if d.checked != nil && d.checked.project.Project != nil {
		return d.checked
	}
	dir := s.folderOf(d.path)
	p := cmp.Or(s.projects[dir], &openProject{dir: dir})
	if s.projects[dir] = p; p.Project == nil {
		p.Project, p.err = project.Open(ctx, dir, s.options)
	}
	name, inside := nameIn(dir, d.path)
	o := &outcome{project: p, err: p.err, options: project.CheckOptions{Paths: []string{name}, Overlay: map[string][]byte{}, Editing: true}}
	d.checked = o
	if p.err != nil || !inside {
		return o
	}
	for _, other := range append(slices.Collect(maps.Values(s.documents)), d) { // Two documents may be one file, through a link.
		if name, inside := nameIn(dir, other.path); inside {
			o.options.Overlay[name] = p.Config().Encoding.Bytes(name, other.text)
		}
	}
	o.results, o.err = o.run(ctx, d.text)
	if p.err = o.err; o.err != nil {
		p.close() // It is opened afresh, since its configuration may have come or gone.
	}
	return o
}

// run makes the check with a text in place of the document's.
func (o *outcome) run(ctx context.Context, text string) ([]rules.Result, error) {
	name, options := o.options.Paths[0], o.options
	options.Overlay = maps.Clone(options.Overlay)
	options.Overlay[name] = o.project.Config().Encoding.Bytes(name, text)
	results, err := o.project.Check(ctx, options)
	return slices.DeleteFunc(results, func(r rules.Result) bool { return r.Path != name }), err
}
