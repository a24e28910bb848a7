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
	documents func() ([]*api.Document, error)

	once               sync.Once
	findings, evidence map[string][]api.Finding
	sharing            map[string]any
	err                error
}

// share returns the findings in the document of a pass. Those that name no file go to the document that asks first.
func (w *wholePass) share(ctx context.Context, checker api.Checker, own *api.Pass) ([]api.Finding, error) {
	path := own.Documents[0].Path
	w.once.Do(func() {
		w.err = errors.New("the checker crashed") // This stands if it panics.
		pass := *own
		documents, err := w.documents()
		var findings []api.Finding
		if err == nil {
			pass.Documents, pass.Unabridged = documents, true
			findings, err = checker.Check(ctx, &pass)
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
func (c *check) allDocuments(r *Rule, checked []string) ([]*api.Document, error) {
	names, err := c.Files, error(nil)
	if len(r.Files) > 0 {
		names, err = c.tree.Glob(r.Files...)
	} else if !c.Gating {
		names, err = c.tree.Find(".")
	}
	if err != nil {
		return nil, err
	}
	var documents []*api.Document
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(names, checked)))) {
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
