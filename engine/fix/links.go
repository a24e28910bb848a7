package fix

import (
	"errors"
	"slices"
	"strings"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// breaksLinks reports whether an edit takes away an anchor to which a link leads.
func (f *file) breaksLinks(oldText, newText string) (bool, error) {
	before, after := f.treeWith([]byte(oldText)), f.treeWith([]byte(newText))
	was, err := before.Load(f.name, nil)
	now, otherErr := after.Load(f.name, nil)
	if err := errors.Join(err, otherErr); err != nil || slices.Equal(was.Anchors, now.Anchors) {
		return false, err
	}
	if err := f.findLinkers(before); err != nil {
		return false, err
	}
	for _, name := range f.linkers[f.name] {
		if soundLinks(after, name, f.name) < soundLinks(before, name, f.name) {
			return true, nil
		}
	}
	return false, nil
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

// soundLinks counts those of a file that lead to an anchor of a page.
func soundLinks(tree *rules.Tree, name, page string) (n int) {
	for _, link := range linksOf(tree, name) {
		if link.Page == page && strings.Contains(link.URL, "#") && !link.Broken && !link.Unknown {
			n++
		}
	}
	return n
}
