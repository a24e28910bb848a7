package rules

import (
	"fmt"
	"strings"

	"sluice.example/sluice/rules/api"
)

// linkers has the links to each file from other pages.
type linkers struct {
	byPage map[string][]api.Backlink
	err    error
}

// Backlinks lists the links to a file from the other pages, less private ones.
// The first call reads every page, and fails if one cannot be read.
func (t *Tree) Backlinks(name string) ([]api.Backlink, error) {
	if t.options.Base != nil && !t.options.Watch {
		return t.options.Base.Backlinks(name)
	}
	all := t.links.linkers.get("", func(string) linkers { return t.findLinkers() })
	return all.byPage[cleanGlob(name)], all.err
}

func (t *Tree) findLinkers() linkers {
	names, err := t.Find(".")
	all := linkers{map[string][]api.Backlink{}, err}
	for _, name := range names {
		if t.isPrivate(name) {
			continue
		}
		doc, err := t.load(name, []string{"links"})
		if err != nil {
			return linkers{err: fmt.Errorf("cannot read %s, which may link here: %w", name, err)}
		}
		for _, link := range doc.Links {
			if link.Page != "" && link.Page != name {
				all.byPage[link.Page] = append(all.byPage[link.Page], api.Backlink{
					Path: name, Text: link.Text, URL: strings.Clone(link.URL), Line: link.Line,
				})
			}
		}
	}
	return all
}
