package rules

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/site"
	"sluice.example/sluice/rules/wording"
)

// Links says how a site's URLs map to the workspace's files.
type Links struct {
	// Site names the generator, or is "github" for none. The default is the generator whose own file the workspace has.
	Site string `toml:"site" oneof:"hugo mkdocs docusaurus jekyll mdbook vitepress starlight github" json:",omitempty"`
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

// A linkResolver says where the links of a tree's pages lead.
type linkResolver struct {
	Links
	tree     *Tree
	prefixes []string // The prefixes are the keys of Routes, longest first.
	// isRouted says that the user has said where pages are, so that what those settings find holds on a known site too.
	isRouted bool

	// These have the site of a folder's pages, the sites near a folder, and the site whose top a folder is.
	siteByFolder  memo[*site.Site]
	sitesByFolder memo[[]*site.Site]
	siteByTop     memo[*site.Site]

	added memo[site.Added]
	forms memo[forms]
}

func newLinkResolver(tree *Tree, links Links) *linkResolver {
	isRouted := links.Root != "" || len(links.Routes)+len(links.Assets)+len(links.Locales) > 0
	links.Root = cleanGlob(links.Root)
	prefixes := slices.SortedFunc(maps.Keys(links.Routes), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return &linkResolver{Links: links, tree: tree, prefixes: prefixes, isRouted: isRouted}
}

func (r *linkResolver) resolveAll(doc *api.Document) {
	advised := map[string]advice{}
	for i := range doc.Links {
		link := &doc.Links[i]
		if link.External {
			continue
		}
		end := r.resolve(doc.Path, parseURL(link.URL))
		link.Broken, link.Unknown, link.Page = end.broken, end.unknown, end.page
		if !end.broken {
			continue
		}
		a, ok := advised[link.URL]
		if !ok {
			a = r.advise(doc.Path, link.URL, end, len(advised))
			advised[link.URL] = a
		}
		link.Problem, link.Hint, link.Meant = a.problem, a.hint, a.meant
	}
	for i := range doc.Images {
		if image := &doc.Images[i]; !image.External {
			address := parseURL(image.URL)
			address.fragment = ""
			end := r.resolve(doc.Path, address)
			image.Broken, image.Unknown = end.broken, end.unknown
		}
	}
}

// A parsedURL is a link's address in its parts, with no escapes.
type parsedURL struct{ written, address, fragment string }

// fragmentInTag is one inside the quotes of a template tag, as in {{< ref "a.md#b" >}}.
var fragmentInTag = wording.Pattern("^([^#]*\\{[^#}]*)#([^\"'`\\s]*)(.*\\})$")

func parseURL(written string) parsedURL {
	address, fragment, _ := strings.Cut(written, "#")
	if strings.HasSuffix(fragment, "}") {
		if m := fragmentInTag().FindStringSubmatch(written); m != nil {
			address, fragment = m[1]+m[3], m[2]
		}
	}
	address, _, _ = strings.Cut(address, "?")
	fragment, _, _ = strings.Cut(unescape(fragment), ":~:") // What follows is a text fragment, which names no anchor.
	return parsedURL{written, unescape(address), fragment}
}

// A linkEnd is where a link leads. It is sound unless it is broken or unknown.
type linkEnd struct {
	broken, unknown bool
	// page is the file that it leads to, even if that lacks the anchor. With no page, missing is what a broken link asks for.
	page, missing string
}

func (r *linkResolver) resolve(from string, url parsedURL) linkEnd {
	isIgnored := func(pattern string) bool {
		return matchWildcards(pattern, url.written) || matchWildcards(pattern, unescape(url.written))
	}
	if slices.ContainsFunc(r.Ignore, isIgnored) {
		return linkEnd{}
	}
	target := r.follow(from, url.address)
	end := linkEnd{broken: !target.Unknown, unknown: target.Unknown, missing: target.Missing}
	for _, file := range target.Files {
		if found, unknown := r.findAnchor(file, url.fragment); found {
			return linkEnd{page: file}
		} else if unknown {
			end.broken, end.unknown = false, true
		}
		end.page = cmp.Or(end.page, file)
	}
	return end
}

// follow returns the files that an address may lead to.
func (r *linkResolver) follow(from, address string) site.Target {
	if address == "" {
		return site.Target{Files: []string{from}}
	}
	s := r.siteOf(from)
	if s == nil {
		return r.followPlain(from, address)
	}
	target := s.Follow(from, address)
	if r.isRouted && !strings.HasPrefix(address, "{") {
		plain := r.followPlain(from, address)
		target.Files, target.Unknown = slices.Concat(target.Files, plain.Files), target.Unknown || plain.Unknown
	}
	return target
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
