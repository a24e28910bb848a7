package rules

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// advice is what is said of a broken link. Meant is its address corrected, if that is certain.
type advice struct{ problem, hint, meant string }

// advise explains a broken link. It compares names for a hint only for the first few of a file, since that is slow.
func (r *linkResolver) advise(from, written string, end linkEnd, earlier int) (a advice) {
	const mostHints = 50
	link, s := parseURL(written), r.siteOf(from)
	var near string
	switch {
	case end.page != "":
		a.problem, a.hint = fmt.Sprintf("%s has no anchor #%s", end.page, link.fragment), "Link to a heading that is there"
		if end.page == from {
			a.problem = "this file has no anchor #" + link.fragment
		}
		if anchors, _ := r.tree.anchors(end.page); earlier < mostHints && !r.tree.isPrivate(end.page) {
			if anchor, ok := wording.Nearest(link.fragment, anchors); ok {
				near = "#" + anchor
			}
		}
	case s != nil && (path.IsAbs(end.missing) || strings.Contains(written, "{{<") || strings.Contains(written, "{{%")):
		a.problem, a.hint = fmt.Sprintf("the %s site has nothing at %s", s.Title, end.missing), "Correct the address, or add the page"
		if beside := s.Beside(end.missing); earlier < mostHints && len(beside) <= mostCompared {
			if name, ok := wording.Nearest(path.Base(end.missing), beside); ok && name != path.Base(end.missing) {
				near = path.Join(path.Dir(end.missing), name)
			}
		}
	default:
		a.problem, a.hint = end.missing+" does not exist", "Correct the path, or add the file"
		if path.IsAbs(link.address) && s == nil && r.Root == "." && len(r.Routes) == 0 {
			a.hint += `; if "/" is not the workspace, set root under [links]`
		}
		if earlier < mostHints {
			near, _ = r.tree.listed().Nearest(end.missing)
		}
	}
	a.meant = r.meant(from, link, end)
	if near = cmp.Or(near, a.meant); near != "" {
		a.hint = "Did you mean " + near + "?"
	}
	return a
}

// meant returns a broken link corrected, or "". A name that is merely near is not enough: the page must have moved,
// or the name must be the same but for its form. The result is known to lead somewhere.
func (r *linkResolver) meant(from string, link parsedURL, end linkEnd) string {
	address, fragment, hasFragment := strings.Cut(link.written, "#")
	if end.page != "" {
		// In a template tag, a quote and braces follow.
		fragment = r.formsOf(end.page).only(link.fragment) + fragment[strings.IndexAny(fragment+" ", "\"'` "):]
	} else {
		address = r.meantAddress(from, address, end.missing)
	}
	if hasFragment {
		address += "#" + fragment
	}
	corrected := parseURL(address)
	if end.page == "" && corrected.address == "" || hasFragment && link.fragment != "" && corrected.fragment == "" {
		return ""
	}
	if now := r.resolve(from, corrected); now.broken || now.unknown || now.page == "" || r.tree.isPrivate(now.page) {
		return ""
	}
	return address
}

// formsOf returns the forms of a page's anchors.
func (r *linkResolver) formsOf(page string) forms {
	return r.forms.get("#"+page, func(string) forms {
		all := forms{}
		if doc, err := r.tree.parseFile(page, nil); err == nil {
			for _, h := range doc.Headings {
				all.add(h.Slug, h.Anchor)
			}
			for _, anchor := range doc.Anchors {
				all.add(anchor, anchor)
			}
		}
		return all
	})
}

// meantAddress corrects the form of an address's last name, or else follows a page that has moved. It returns "" if it can do neither.
func (r *linkResolver) meantAddress(from, address, missing string) string {
	s, listed := r.siteOf(from), r.tree.listed()
	isAddress := s != nil && path.IsAbs(missing)
	if strings.ContainsAny(address, "{?") || !isAddress && outside(missing) {
		return ""
	}
	written := stemOf(address)
	key := path.Dir(missing)
	if isAddress {
		key = fmt.Sprintf("%p%s", s, key)
	}
	stem := listed.links.forms.get(key, func(string) forms {
		all := forms{}
		if isAddress {
			all.addStems(s.Beside(missing))
		} else {
			all.addStems(slices.Collect(maps.Keys(listed.folder(path.Dir(missing)).entries)))
		}
		return all
	}).only(unescape(written))
	if at := strings.LastIndex(address, written); stem != "" && stem != written && at >= 0 {
		return address[:at] + url.PathEscape(stem) + address[at+len(written):]
	}
	moved := r.movedPage(from, unescape(written))
	switch {
	case moved == "":
		return ""
	case isAddress && path.IsAbs(address):
		return (&url.URL{Path: s.AddressOf(moved)}).EscapedPath()
	case isAddress || path.IsAbs(address):
		return ""
	}
	folder, err := filepath.Rel(path.Dir(from), path.Dir(moved))
	if err != nil {
		return ""
	}
	folder = (&url.URL{Path: filepath.ToSlash(folder)}).EscapedPath()
	if strings.HasPrefix(address, "./") && !strings.HasPrefix(folder, ".") || folder == "." && strings.HasPrefix(address, ".") {
		return "./" + path.Join(folder, path.Base(address))
	}
	return path.Join(folder, path.Base(address))
}

// movedPage returns the workspace's one page with a name, if that is another page of the same site, language and version.
// Otherwise it returns "".
func (r *linkResolver) movedPage(from, stem string) string {
	namesakes := r.tree.listed().pagesByStem()[stem]
	if len(namesakes) != 1 || namesakes[0] == from || slices.Contains(indexNames, stem) {
		return ""
	}
	if s := r.siteOf(from); s != nil && !s.AreKin(from, namesakes[0]) {
		return ""
	}
	return namesakes[0]
}

func (t *Tree) findPages() map[string][]string {
	byStem := map[string][]string{}
	files, _ := t.walk(".", facts.IsMarkdown) // What cannot be listed is not guessed at.
	for _, name := range files {
		byStem[stemOf(name)] = append(byStem[stemOf(name)], name)
	}
	return byStem
}

func stemOf(name string) string {
	return strings.TrimSuffix(path.Base(name), path.Ext(path.Base(name)))
}
