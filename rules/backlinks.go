package rules

import (
	"fmt"
	"strings"

	"sluice.example/sluice/rules/api"
)

// Backlinks lists the links to a file from the other pages, less private ones.
// The first call reads every page, and fails if one cannot be read.
func (t *Tree) Backlinks(name string) ([]api.Backlink, error) {
	if t.options.Base != nil && !t.options.Watch {
		return t.options.Base.Backlinks(name)
	}
	byPage, err := t.backlinks()
	return byPage[cleanGlob(name)], err
}

func (t *Tree) findBacklinks() (map[string][]api.Backlink, error) {
	byPage := map[string][]api.Backlink{}
	names, err := t.Find(".")
	for _, name := range names {
		if t.isPrivate(name) {
			continue
		}
		doc, err := t.load(name, []string{"links"})
		if err != nil {
			return nil, fmt.Errorf("cannot read %s, which may link here: %w", name, err)
		}
		for _, link := range doc.Links {
			if link.Page != "" && link.Page != name {
				byPage[link.Page] = append(byPage[link.Page], api.Backlink{
					Path: name, Text: link.Text, URL: strings.Clone(link.URL), Line: link.Line,
				})
			}
		}
	}
	return byPage, err
}
