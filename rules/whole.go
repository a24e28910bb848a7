package rules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"sluice.example/sluice/rules/api"
)

// A wholePass runs a checker once on all of a rule's files, and hands each file its share of the findings.
type wholePass struct {
	once               sync.Once
	findings, evidence map[string][]api.Finding
	sharing            map[string]any
	err                error
}

// shareOf returns the findings in the document of a pass. Those that name no file go to the document that asks first.
func (c *check) shareOf(ctx context.Context, r *boundRule, own *api.Pass) ([]api.Finding, error) {
	w, path := &r.whole, own.Documents[0].Path
	w.once.Do(func() {
		w.err = errors.New("the checker crashed") // This stands if it panics.
		pass := *own
		documents, err := c.allDocuments(r)
		var findings []api.Finding
		if err == nil {
			pass.Documents, pass.Unabridged = documents, true
			findings, err = r.checker.Check(ctx, &pass)
		}
		w.findings, w.evidence, w.sharing, w.err = byPath(findings, documents, path), byPath(pass.Evidence, documents, path), pass.Sharing, err
	})
	own.Evidence, own.Sharing = w.evidence[path], w.sharing
	return w.findings[path], w.err
}

// byPath files a finding that is in none of the documents under fallback, so that it is not lost.
func byPath(findings []api.Finding, documents []*api.Document, fallback string) map[string][]api.Finding {
	groups := map[string][]api.Finding{}
	for _, f := range findings {
		path := f.Path
		byName := func(d *api.Document, path string) int { return cmp.Compare(d.Path, path) }
		if _, found := slices.BinarySearchFunc(documents, path, byName); !found {
			path = fallback
		}
		groups[path] = append(groups[path], f)
	}
	return groups
}

// allDocuments returns, sorted, those being checked and all the rule's others, less private ones.
// In a gate, a rule that names no files has only the stage's outputs.
func (c *check) allDocuments(r *boundRule) (documents []*api.Document, err error) {
	names := c.Files
	if len(r.Files) > 0 || !c.Gating {
		if names, err = c.allFiles(r.Rule); err != nil {
			return nil, err
		}
	}
	for _, name := range sortedSet(slices.Concat(names, r.files)) {
		if Covers(r.Exclude, name) || c.tree.isPrivate(name) {
			continue
		}
		doc, err := c.tree.load(name, r.facts)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s, which is one of its files: %w", name, err)
		}
		documents = append(documents, doc)
	}
	return documents, nil
}
