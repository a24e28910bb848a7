package fix

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// brokenLinks is [repair.Loop.BrokenLinks].
func (f *file) brokenLinks(oldText, newText string) (lines []int, _ error) {
	before, after := f.treeWithText(oldText), f.treeWithText(newText)
	was, err := before.Load(f.name, nil)
	now, otherErr := after.Load(f.name, nil)
	if err := errors.Join(err, otherErr); err != nil || slices.Equal(was.Anchors, now.Anchors) {
		return nil, err
	}
	if err := f.findLinkers(before); err != nil {
		return nil, err
	}
	lineOf := map[string]int{}
	for _, h := range was.Headings {
		lineOf[strings.ToLower(cmp.Or(h.Anchor, h.Slug))] = h.Line
	}
	for _, name := range f.linkers[f.name] {
		sound := linkedAnchors(after, name, f.name)
		for anchor := range linkedAnchors(before, name, f.name) {
			if !sound[anchor] {
				lines = append(lines, lineOf[anchor])
			}
		}
	}
	return lines, nil
}

// findLinkers reads the workspace's links, the first time that it is called.
func (x *Fixer) findLinkers(tree *rules.Tree) error {
	if x.linkers != nil {
		return nil
	}
	names, err := tree.Find(".")
	if err != nil {
		return err
	}
	x.linkers = map[string][]string{}
	for _, name := range names {
		for _, link := range linksOf(tree, name) {
			if known := x.linkers[link.Page]; strings.Contains(link.URL, "#") && (known == nil || known[len(known)-1] != name) {
				x.linkers[link.Page] = append(known, name)
			}
		}
	}
	return nil
}

// linksOf returns none for a file that is private or cannot be read.
func linksOf(tree *rules.Tree, name string) []api.Link {
	doc, err := tree.Load(name, []string{"links"})
	if err != nil {
		return nil
	}
	return doc.Links
}

// linkedAnchors returns the anchors of a page that a file's links lead to.
func linkedAnchors(tree *rules.Tree, name, page string) map[string]bool {
	anchors := map[string]bool{}
	for _, link := range linksOf(tree, name) {
		if _, anchor, ok := strings.Cut(link.URL, "#"); ok && link.Page == page && !link.Broken && !link.Unknown {
			plain, _ := url.PathUnescape(anchor)
			anchors[strings.ToLower(cmp.Or(plain, anchor))] = true
		}
	}
	return anchors
}
