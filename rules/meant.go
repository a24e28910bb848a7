package rules

import (
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/suggest"
)

// meant returns a broken address corrected, if just one target is obvious and leads somewhere; or "".
func (r *linkResolver) meant(from, address string, dead *deadEnd) string {
	file, fragment, hasFragment := strings.Cut(address, "#")
	if dead.anchor != "" {
		anchors, _ := r.tree.anchors(dead.file)
		fragment = suggest.Obvious(dead.anchor, anchors)
	} else {
		file = r.meantFile(from, file, dead.file)
	}
	if dead.anchor == "" && file == "" {
		return ""
	}
	address = file
	if hasFragment {
		address += "#" + fragment
	}
	if dead.anchor != "" && fragment == "" || r.resolve(from, address) != nil {
		return ""
	}
	if r.tree.isPrivate(dead.file) || file != "" && slices.ContainsFunc(r.targets(from, unescape(file)), r.tree.isPrivate) {
		return ""
	}
	return address
}

// meantFile finds a name that is misspelt, or else a page that has moved. The address keeps its own extension.
func (r *linkResolver) meantFile(from, address, missing string) string {
	const mostCompared = 2000
	stemOf := func(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
	written := stemOf(address)
	if entries := r.tree.folder(path.Dir(missing)).entries; len(entries) <= mostCompared {
		var stems []string
		for name := range maps.Keys(entries) {
			stems = append(stems, stemOf(name))
		}
		if stem := suggest.Obvious(unescape(written), stems); stem != "" {
			at := strings.LastIndex(address, written)
			return address[:at] + url.PathEscape(stem) + address[at+len(written):]
		}
	}
	namesakes := r.tree.pagesByStem.get(".", func(string) map[string][]string {
		pages := map[string][]string{}
		files, _ := r.tree.walk(".", facts.IsMarkdown) // What cannot be listed is not guessed at.
		for _, name := range files {
			pages[stemOf(name)] = append(pages[stemOf(name)], name)
		}
		return pages
	})[unescape(written)]
	if len(namesakes) != 1 || slices.Contains(indexNames, written) || path.IsAbs(address) {
		return ""
	}
	folder, err := filepath.Rel(path.Dir(from), path.Dir(namesakes[0]))
	if err != nil {
		return ""
	}
	return path.Join((&url.URL{Path: filepath.ToSlash(folder)}).EscapedPath(), path.Base(address))
}
