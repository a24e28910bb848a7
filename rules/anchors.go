package rules

import (
	"slices"
	"strings"

	"sluice.example/sluice/rules/facts"
)

// An anchorSearch is the outcome of looking for an anchor on a page.
type anchorSearch int

const (
	anchorFound anchorSearch = iota
	anchorMissing
	// anchorUnknown says that the page has anchors which only its site's generator could tell.
	anchorUnknown
)

// madeAnchors start the anchors that renderers give to footnotes, tabs and lines of code.
var madeAnchors = []string{"fn:", "fnref:", "__tabbed_", "__codelineno-", "__span-"}

// findAnchor looks for a link's fragment on a page. The file "" is a page that has no source.
func (r *linkResolver) findAnchor(file, fragment string) anchorSearch {
	anchor := strings.TrimPrefix(strings.ToLower(fragment), "user-content-")
	switch {
	case anchor == "" || anchor == "top" || anchor == "_top":
		return anchorFound
	case file == "" || strings.Contains(anchor, "{"):
		return anchorUnknown
	case !facts.IsMarkdown(file) || isLineAnchor(fragment):
		return anchorFound
	}
	anchors, known := r.tree.anchors(file)
	if _, found := slices.BinarySearch(anchors, anchor); found {
		return anchorFound
	}
	added := r.addedAnchors(file)
	switch {
	case added.anchors[anchor]:
		return anchorFound
	case !known || added.unknown || slices.ContainsFunc(added.starts, func(start string) bool { return strings.HasPrefix(anchor, start) }):
		return anchorUnknown
	case added.ownSlugs && r.formsOf(file).has(anchor):
		return anchorUnknown
	}
	return anchorMissing
}

// addedAnchors are the anchors that a site's generator adds to a page, in lower case. The other fields are as in package site.
type addedAnchors struct {
	anchors           map[string]bool
	starts            []string
	unknown, ownSlugs bool
}

func (r *linkResolver) addedAnchors(file string) addedAnchors {
	s := r.siteOf(file)
	if s == nil {
		return addedAnchors{}
	}
	return r.added.get(file, func(string) addedAnchors {
		all := addedAnchors{anchors: map[string]bool{}, starts: slices.Clone(madeAnchors), unknown: s.IsPartial(file), ownSlugs: s.OwnSlugs}
		for files, seen := []string{file}, map[string]bool{}; len(files) > 0; files = files[1:] {
			if seen[files[0]] {
				continue
			}
			seen[files[0]] = true
			added := s.AddedAnchors(files[0])
			if files[0] != file {
				doc, err := s.Flavor.Parse("included.md", []byte(siteFiles{r.tree}.Text(files[0])), nil)
				if err != nil {
					return addedAnchors{unknown: true}
				}
				added.Anchors = append(added.Anchors, doc.Anchors...)
			}
			for _, anchor := range added.Anchors {
				all.anchors[strings.ToLower(anchor)] = true
			}
			all.starts = append(all.starts, added.Starts...)
			files, all.unknown = append(files, added.Included...), all.unknown || added.Unknown
		}
		return all
	})
}

// isLineAnchor reports a code host's #L10 or #L10-L20.
func isLineAnchor(fragment string) bool {
	return len(fragment) > 1 && fragment[0] == 'L' && strings.Trim(fragment, "L-0123456789") == "" && fragment[1] != 'L'
}
