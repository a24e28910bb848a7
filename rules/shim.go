package rules

import (
	"context"
	"io/fs"
)

// Try is [Rule.TryIn] with no model.
func (r *Rule) Try(ctx context.Context, fsys fs.FS, links Links) ([]Trial, error) {
	return r.TryIn(ctx, TreeOptions{FS: fsys, Links: links}, nil)
}

// Withhold returns a tree with [TreeOptions.Private] set.
func (t *Tree) Withhold(private func(name string) bool) *Tree {
	o := t.options
	o.Private = func(name string, _ bool) bool { return private(name) }
	return o.NewTree()
}
