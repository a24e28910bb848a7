package main

import (
	"context"
	"slices"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

// narrow confines a check to those of its files that git says have changed since a revision, and reports whether any has.
func (in *input) narrow(ctx context.Context, options *rules.Options, since string) (bool, error) {
	changed, err := in.workspace.Changed(ctx, since)
	if err != nil {
		return false, err
	}
	documents, err := in.tree.Find(options.Paths...)
	if err != nil {
		return false, err
	}
	given := options.Paths
	options.Files, options.Paths = []string{}, nil
	for _, name := range changed {
		if _, found := slices.BinarySearch(documents, name); found {
			options.Files, options.Paths = append(options.Files, name), append(options.Paths, name)
		} else if !facts.IsMarkdown(name) && in.tree.Exists(name) && !in.tree.IsFolder(name) && rules.Covers(given, name) { // a rule's files may name it
			options.Paths = append(options.Paths, name)
		}
	}
	return options.Paths != nil, nil
}
