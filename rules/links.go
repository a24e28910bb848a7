package rules

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/suggest"
)

// Links says how a site's URLs map to the workspace's files.
type Links struct {
	// Root is the folder that "/" stands for. The default is the workspace.
	Root string `toml:"root"`
	// Routes map a URL prefix to a folder, such as "/posts/" to "src/content/posts/".
	Routes map[string]string `toml:"routes"`
	// Assets are further folders served from "/", such as "public".
	Assets []string `toml:"assets"`
	// Locales are language prefixes under which an untranslated page falls back to the root's.
	Locales []string `toml:"locales"`
	// Ignore lists URLs that are never called broken. In them * matches anything.
	Ignore []string `toml:"ignore"`
}

type linkResolver struct {
	Links
	tree     *Tree
	prefixes []string // The prefixes are those of Routes, longest first.
}

func newLinkResolver(tree *Tree, links Links) linkResolver {
	links.Root = cleanGlob(links.Root)
	prefixes := slices.SortedFunc(maps.Keys(links.Routes), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return linkResolver{links, tree, prefixes}
}

func (r *linkResolver) resolveAll(doc *api.Document) {
	const mostHints = 50 // Each hint compares many names.
	hints := 0
	for i := range doc.Links {
		link := &doc.Links[i]
		if link.External {
			continue
		}
		if dead := r.resolve(doc.Path, link.URL); dead != nil {
			link.Broken = true
			link.Problem, link.Hint = r.explain(dead, doc.Path, hints < mostHints)
			hints++
			if hints <= mostHints {
				link.Meant = r.meant(doc.Path, link.URL, dead)
			}
		}
	}
	for i := range doc.Images {
		image := &doc.Images[i]
		address, _, _ := strings.Cut(image.URL, "#")
		image.Broken = !image.External && r.resolve(doc.Path, address) != nil
	}
}

// A deadEnd is a file that is not there, or one that lacks an anchor.
type deadEnd struct {
	file, anchor string
	fromRoot     bool
}

// resolve returns nil unless the link is certainly broken.
func (r *linkResolver) resolve(from, address string) *deadEnd {
	if r.unknowable(address) {
		return nil
	}
	address, fragment, _ := strings.Cut(address, "#")
	address, _, _ = strings.Cut(address, "?")
	address, fragment = unescape(address), unescape(fragment)
	fragment, _, _ = strings.Cut(fragment, ":~:") // What follows is a text fragment, which names no anchor.
	if address == "" {
		return r.lacks(from, fragment)
	}
	var dead *deadEnd
	targets := r.targets(from, address)
	for _, target := range targets {
		if r.tree.kind(target) == beyond {
			return nil
		}
		for _, file := range r.served(r.tree.spelling(target)) {
			lacking := r.lacks(file, fragment)
			if lacking == nil {
				return nil
			}
			dead = cmp.Or(dead, lacking)
		}
	}
	fromRoot := address[0] == '/'
	if dead == nil && !fromRoot && within(r.Root, from) && !within(r.Root, targets[0]) {
		return nil // It leaves the site, for a neighbour that we cannot see.
	}
	return cmp.Or(dead, &deadEnd{file: targets[0], fromRoot: fromRoot})
}

// unknowable reports a URL that is ignored, computed by a template, or a bundler's alias.
func (r *linkResolver) unknowable(address string) bool {
	if strings.Contains(address, "{") || strings.Contains(address, "<%") || strings.HasPrefix(address, "~/") || strings.HasPrefix(address, "@") {
		return r.route(address) == ""
	}
	return slices.ContainsFunc(r.Ignore, func(pattern string) bool {
		return matchWildcards(pattern, address) || matchWildcards(pattern, unescape(address))
	})
}

// targets lists the workspace paths that an address may stand for, the likeliest first.
func (r *linkResolver) targets(from, address string) []string {
	if routed := r.route(address); routed != "" && address[0] != '/' {
		return []string{routed}
	}
	if address[0] == '/' {
		return r.siteTargets(address)
	}
	targets := []string{path.Join(path.Dir(from), address)}
	// A site may serve a.md as a/, and then a's links start one level down.
	name := strings.TrimSuffix(from, path.Ext(from))
	if !slices.Contains(indexNames, path.Base(name)) && !facts.IsMarkdown(address) {
		if target := path.Join(name, address); !outside(target) {
			targets = append(targets, target)
		}
	}
	if within(r.Root, targets[0]) && (len(r.Assets) > 0 || len(r.Locales) > 0 || len(r.Routes) > 0) {
		for _, target := range targets {
			targets = append(targets, r.siteTargets("/"+strings.TrimPrefix(target, r.Root+"/"))...)
		}
	}
	return targets
}

func (r *linkResolver) siteTargets(address string) []string {
	address = path.Clean(address)
	var targets []string
	if routed := r.route(address); routed != "" {
		targets = append(targets, routed)
	}
	targets = append(targets, path.Join(r.Root, address))
	for _, folder := range r.Assets {
		targets = append(targets, path.Join(cleanGlob(folder), address))
	}
	if locale, rest, _ := strings.Cut(address[1:], "/"); slices.Contains(r.Locales, locale) {
		targets = append(targets, path.Join(r.Root, rest))
	}
	return targets
}

// route maps an address by its longest prefix, or returns "".
func (r *linkResolver) route(address string) string {
	for _, prefix := range r.prefixes {
		if rest, ok := strings.CutPrefix(address, strings.TrimSuffix(prefix, "/")); ok && (rest == "" || rest[0] == '/') && !strings.Contains(rest, "{") {
			return path.Join(cleanGlob(r.Routes[prefix]), rest)
		}
	}
	return ""
}

var indexNames = []string{"index", "README", "_index", "readme", "Readme"}

// served lists what a site could serve for a path.
func (r *linkResolver) served(target string) (files []string) {
	kind := r.tree.kind(target)
	if kind == regular {
		return []string{target}
	}
	stem := strings.TrimSuffix(strings.TrimSuffix(target, ".html"), ".htm")
	stems := []string{stem}
	folder := stem
	if path.Base(stem) == "index" {
		folder = path.Dir(stem)
	}
	if r.tree.kind(folder) == directory {
		for _, index := range indexNames {
			stems = append(stems, path.Join(folder, index))
		}
	}
	for _, stem := range stems {
		for _, extension := range []string{".md", ".mdx", ".markdown", ".html", ".astro", ".mdoc"} {
			if r.tree.kind(stem+extension) == regular {
				files = append(files, stem+extension)
			}
		}
	}
	if len(files) == 0 && kind == directory {
		return []string{target}
	}
	return files
}

// lacks returns a dead end if a file is Markdown and has no such anchor.
func (r *linkResolver) lacks(file, fragment string) *deadEnd {
	anchor := strings.TrimPrefix(strings.ToLower(fragment), "user-content-")
	if anchor == "" || anchor == "top" || anchor == "_top" || !facts.IsMarkdown(file) || isLineAnchor(fragment) {
		return nil
	}
	anchors, known := r.tree.anchors(file)
	if _, found := slices.BinarySearch(anchors, anchor); found || !known {
		return nil
	}
	return &deadEnd{file: file, anchor: fragment}
}

// isLineAnchor reports a code host's #L10 or #L10-L20.
func isLineAnchor(fragment string) bool {
	return len(fragment) > 1 && fragment[0] == 'L' && strings.Trim(fragment, "L-0123456789") == "" && fragment[1] != 'L'
}

func (r *linkResolver) explain(dead *deadEnd, from string, guess bool) (problem, hint string) {
	if dead.anchor == "" {
		problem, hint = dead.file+" does not exist", "Correct the path, or add the file"
		if dead.fromRoot && r.Root == "." && len(r.Routes) == 0 {
			hint += `; if "/" is not the workspace, set root under [links]`
		}
		if !guess {
			return problem, hint
		}
		if near, ok := r.tree.Nearest(dead.file); ok {
			hint = "Did you mean " + near + "?"
		}
		return problem, hint
	}
	problem, hint = fmt.Sprintf("%s has no anchor #%s", dead.file, dead.anchor), "Link to a heading that is there"
	if dead.file == from {
		problem = "this file has no anchor #" + dead.anchor
	}
	if !guess || r.tree.isPrivate(dead.file) {
		return problem, hint
	}
	anchors, _ := r.tree.anchors(dead.file)
	if near, ok := suggest.Nearest(dead.anchor, anchors); ok {
		hint = "Did you mean #" + near + "?"
	}
	return problem, hint
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// within reports whether name is the folder or lies below it.
func within(folder, name string) bool {
	return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
}

// matchWildcards matches the whole of s, with * for any text.
func matchWildcards(pattern, s string) bool {
	parts := strings.Split(pattern, "*")
	s, ok := strings.CutPrefix(s, parts[0])
	if !ok || len(parts) == 1 {
		return ok && s == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		_, s, ok = strings.Cut(s, part)
		if !ok {
			return false
		}
	}
	return strings.HasSuffix(s, parts[len(parts)-1])
}
