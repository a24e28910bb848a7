package rules

import (
	"slices"
	"strings"

	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/internal/site"
)

// madeAnchors start the anchors that renderers give to footnotes, tabs and lines of code.
var madeAnchors = []string{"fn:", "fnref:", "__tabbed_", "__codelineno-", "__span-"}

// findAnchor looks for a link's fragment on a page. The file "" is a page that has no source.
// An anchor that is not found is unknown if the page has some that only its site's generator could tell.
func (r *linkResolver) findAnchor(file, fragment string) (found, unknown bool) {
	anchor := strings.TrimPrefix(strings.ToLower(fragment), "user-content-")
	switch {
	case anchor == "" || anchor == "top" || anchor == "_top":
		return true, false
	case file == "" || strings.Contains(anchor, "{"):
		return false, true
	case !facts.IsMarkdown(file) || isLineAnchor(fragment):
		return true, false
	}
	anchors, known := r.tree.anchors(file)
	if _, found := slices.BinarySearch(anchors, anchor); found {
		return true, false
	}
	s := r.siteOf(file)
	if s == nil {
		return false, !known
	}
	added := r.added.get(file, func(string) site.Added { return r.addedAnchors(s, file) })
	if _, found := slices.BinarySearch(added.Anchors, anchor); found {
		return true, false
	}
	mayBeMade := slices.ContainsFunc(added.Starts, func(start string) bool { return strings.HasPrefix(anchor, start) })
	return false, !known || added.Unknown || mayBeMade || s.OwnSlugs && r.formsOf(file).has(anchor)
}

// addedAnchors returns what a site's generator adds to a page and to all that it includes. The anchors are as [sortedAnchors] gives them.
func (r *linkResolver) addedAnchors(s *site.Site, file string) site.Added {
	all := site.Added{Starts: slices.Clone(madeAnchors), Unknown: s.IsPartial(file)}
	for files, seen := []string{file}, map[string]bool{}; len(files) > 0; files = files[1:] {
		if seen[files[0]] {
			continue
		}
		seen[files[0]] = true
		added := s.AddedAnchors(files[0])
		if files[0] != file {
			doc, err := s.Flavor.Parse("included.md", []byte(siteFiles{r.tree}.Text(files[0])), nil)
			if err != nil {
				return site.Added{Unknown: true}
			}
			added.Anchors = append(added.Anchors, doc.Anchors...)
		}
		all.Anchors, all.Starts = append(all.Anchors, added.Anchors...), append(all.Starts, added.Starts...)
		files, all.Unknown = append(files, added.Included...), all.Unknown || added.Unknown
	}
	all.Anchors = sortedAnchors(all.Anchors)
	return all
}

// isLineAnchor reports a code host's #L10 or #L10-L20.
func isLineAnchor(fragment string) bool {
	return len(fragment) > 1 && fragment[0] == 'L' && strings.Trim(fragment, "L-0123456789") == "" && fragment[1] != 'L'
}
