package site

import (
	"path"
	"slices"
	"strings"

	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// addresses is the map of a site. No address in it has the site's base.
type addresses struct {
	// pages has the files that each address serves, under its [key]. A page that has no source of its own has the file "".
	pages map[string][]string
	// own has each file's own address, as a browser has it.
	own map[string]string
	// static are the folders whose files are served from the root as they are.
	static []string
	// generated are the addresses under which the generator makes pages that no file shows, such as /tags.
	generated []string
	// hasPlugins says that plugins may add whole sections.
	hasPlugins bool
	redirects  []redirect
}

// A Target is where a link leads.
type Target struct {
	// Files are the files that it may lead to, the likeliest first. One that is "" is a page with no source of its own.
	Files []string
	// Unknown says that only the generator could tell. If it is false and there are no Files, the link is broken.
	Unknown bool
	// Missing is the file or the address that a broken link asks for. Only an address starts with a slash.
	Missing string
}

func found(files ...string) Target { return Target{Files: files} }

var unknown = Target{Unknown: true}

// key gives one form to an address with and without its closing slash or index.html.
func key(address string) string {
	return path.Clean("/" + strings.TrimSuffix(address, "/index.html"))
}

// serve gives a file an address. The first that a file is given is its own.
func (a *addresses) serve(file, address string) {
	if !slices.Contains(a.pages[key(address)], file) {
		a.pages[key(address)] = append(a.pages[key(address)], file)
	}
	if a.own[file] == "" && file != "" {
		a.own[file] = address
	}
}

// mapped reads the pages, the first time that it is called.
func (s *Site) mapped() *addresses {
	s.mapOnce.Do(func() {
		s.pages, s.own = map[string][]string{}, map[string]string{}
		s.generator.mapPages(s)
		s.readRedirects()
	})
	return &s.addresses
}

// Follow returns where a page's link leads. The link is not empty or escaped, and has no query or fragment.
func (s *Site) Follow(from, link string) Target { return s.generator.follow(s, from, link) }

// browse follows a link as a browser does: from the page's address, and not from its file.
func (s *Site) browse(from, link string) Target {
	own := s.mapped().own[from]
	switch {
	case strings.Contains(link, "{") || strings.Contains(link, "<%"):
		return unknown
	case link[0] == '/':
		if rest, ok := strings.CutPrefix(link, s.base); ok && (rest == "" || rest[0] == '/') {
			return s.visit("/"+rest, 0)
		}
		if target := s.visit(link, 0); target.Files != nil { // Many generators add the base themselves.
			return target
		}
		return unknown // It may be another site on the same host.
	case own == "": // The file is part of other pages.
		return unknown
	}
	address := path.Join(own[1:strings.LastIndexByte(own, '/')+1], link)
	if address == ".." || strings.HasPrefix(address, "../") {
		return unknown
	}
	return s.visit("/"+address, 0)
}

// generatedFile matches the files that generators and hosts make unasked.
var generatedFile = wording.Pattern(`/(?:index|feed|atom|rss|sitemap)\.(?:xml|json)$|` +
	`^/(?:robots\.txt|llms(?:-full)?\.txt|404\.html)$|/page/?\d+$`)

// visit returns what an address serves. Hops counts the redirects that have led to it.
func (s *Site) visit(address string, hops int) Target {
	a, at := s.mapped(), key(address)
	if files := slices.Concat(a.pages[at], a.pages[at+".html"]); files != nil {
		return found(files...)
	}
	for _, folder := range a.static {
		for _, name := range []string{at, at + "/index.html", at + ".html"} {
			if s.files.IsFile(path.Join(folder, name)) {
				return found(path.Join(folder, name))
			}
		}
	}
	if target, ok := s.redirect(at, hops); ok {
		return target
	}
	isGenerated := func(prefix string) bool { return prefix == "/" || strings.HasPrefix(at+"/", prefix+"/") }
	if !facts.IsMarkdown(at) && slices.ContainsFunc(a.generated, isGenerated) || generatedFile().MatchString(at) ||
		a.hasPlugins && path.Ext(at) == "" && !s.hasSection(at) {
		return unknown
	}
	return Target{Missing: at}
}

// hasSection reports whether any page's address starts as this one does.
func (s *Site) hasSection(address string) bool {
	first, _, _ := strings.Cut(address[1:], "/")
	return slices.Contains(s.Beside("/"+first), first)
}

// file returns the first of some files that exists. If none does, the first is missing.
func (s *Site) file(names ...string) Target {
	for _, name := range names {
		if s.files.IsFile(name) {
			return found(name)
		}
	}
	if _, inside := below(".", names[0]); !inside {
		return unknown
	}
	return Target{Missing: names[0]}
}

// Beside lists the last part of each address that has the same parent as this one.
func (s *Site) Beside(address string) []string {
	s.childrenOnce.Do(func() {
		s.children = map[string][]string{}
		listed := map[string]bool{"/": true}
		for page := range s.mapped().pages {
			for ; !listed[page]; page = path.Dir(page) {
				listed[page] = true
				s.children[path.Dir(page)] = append(s.children[path.Dir(page)], path.Base(page))
			}
		}
	})
	return s.children[path.Dir(address)]
}

// AddressOf returns a page's own address, with the site's base, or "".
func (s *Site) AddressOf(file string) string {
	if own := s.mapped().own[file]; own != "" {
		return s.base + own
	}
	return ""
}

// AreKin reports whether two files are in one content folder, and so of one language and version.
func (s *Site) AreKin(a, b string) bool { return s.folderOf(a) == s.folderOf(b) }

var (
	permalinkToken = wording.Pattern(`:[a-z_]+(?:\[[^\]]*\])?`)
	datePrefix     = wording.Pattern(`^(\d{4})-(\d\d?)-(\d\d?)`)
)

// fillIn replaces the tokens of a permalink pattern, such as :year. If one has no value, the generator may make any
// address that starts as the pattern does.
func (s *Site) fillIn(form, prefix string, values map[string]string) string {
	known := ""
	for rest := form; ; {
		at := permalinkToken().FindStringIndex(rest)
		if at == nil {
			return known + rest
		}
		value, ok := values[rest[at[0]:at[1]]]
		if made := path.Dir(path.Join(prefix, known+rest[:at[0]]+"x")); !ok && !slices.Contains(s.generated, made) {
			s.generated = append(s.generated, made)
		}
		known, rest = known+rest[:at[0]]+value, rest[at[1]:]
	}
}
