// Package site works out, from a generator's own configuration and its pages' front matter, which file each address of a site serves.
//
// It runs no generator and no JavaScript. Where only those could tell, a link's target is unknown, and never missing.
package site

import (
	"path"
	"slices"
	"strings"
	"sync"

	"sluice.example/sluice/rules/facts"
)

// Files is the workspace. Its paths are clean, and have forward slashes.
type Files interface {
	IsFile(name string) bool
	IsFolder(name string) bool
	// Text returns that of a file, with Unix line ends, or "" if it cannot be read.
	Text(name string) string
	// Entries lists the names in a folder, and Below the paths of all the files under it. Both are sorted.
	Entries(folder string) []string
	Below(folder string) []string
}

// A generator is one program that builds sites. A value serves one site.
type generator interface {
	// configure reads the settings in a site's folder, and sets its content folders, base and flavor. It reads no page.
	configure(s *Site)
	// mapPages gives each page its addresses.
	mapPages(s *Site)
	// rewrite follows a link that the generator turns into an address, such as one that names a source file. It reports false for one that is left to the browser.
	rewrite(s *Site, from, link string) (Target, bool)
	// addedAnchors returns what the generator adds to a file that has this text.
	addedAnchors(s *Site, file, text string) Added
}

// A kind is a generator with its name, and the way to tell its sites.
type kind struct {
	name, title string
	isAt        func(files Files, folder string) bool
	create      func() generator
}

var kinds = []kind{
	{"mkdocs", "MkDocs", has("mkdocs.yml", "mkdocs.yaml"), func() generator { return new(mkdocs) }},
	{"docusaurus", "Docusaurus", has(scripts("docusaurus.config")...), func() generator { return new(docusaurus) }},
	{"mdbook", "mdBook", has("book.toml"), func() generator { return new(mdbook) }},
	{"vitepress", "VitePress", func(files Files, folder string) bool { return files.IsFolder(path.Join(folder, ".vitepress")) }, func() generator { return new(vitepress) }},
	{"starlight", "Starlight", isStarlight, func() generator { return new(starlight) }},
	{"hugo", "Hugo", isHugo, func() generator { return new(hugo) }},
	{"jekyll", "Jekyll", isJekyll, func() generator { return new(jekyll) }},
}

func has(names ...string) func(Files, string) bool {
	return func(files Files, folder string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return files.IsFile(path.Join(folder, name)) })
	}
}

// A Site is what one generator builds from one folder. It is safe for concurrent use.
type Site struct {
	// Title is the generator's name, as its makers write it.
	Title string
	// Flavor is how the generator reads Markdown.
	Flavor facts.Flavor
	// OwnSlugs says that a script makes the headings' anchors, so that their case and punctuation cannot be told.
	OwnSlugs bool

	files     Files
	generator generator
	// top is the folder of the generator's own file, and content has those that hold the pages.
	top     string
	content []string
	// base is the address of the site on its host, such as /manual. It is empty for the host's root.
	base string

	mapOnce sync.Once
	addresses
	// children has the last parts of the addresses under each address.
	indexOnce sync.Once
	children  map[string][]string
}

// GeneratorAt returns the name of the generator that has its own file in a folder, or "". If name is not empty, only that one is looked for.
func GeneratorAt(files Files, folder, name string) string {
	for _, k := range kinds {
		if (name == "" || name == k.name) && k.isAt(files, folder) {
			return k.name
		}
	}
	return ""
}

// Open returns the site that a named generator builds from a folder, or nil if there is no such generator. It reads no page.
func Open(files Files, folder, name string) *Site {
	i := slices.IndexFunc(kinds, func(k kind) bool { return k.name == name })
	if i < 0 {
		return nil
	}
	s := &Site{Title: kinds[i].title, files: files, generator: kinds[i].create(), top: folder}
	s.generator.configure(s)
	return s
}

// Owns reports whether a file lies among the site's pages.
func (s *Site) Owns(name string) bool { return s.folderOf(name) != "" }

// folderOf returns the deepest content folder that holds a file, or "".
func (s *Site) folderOf(name string) (deepest string) {
	for _, folder := range s.content {
		if _, ok := below(folder, name); ok && len(folder) > len(deepest) {
			deepest = folder
		}
	}
	return deepest
}

// Added is what a generator adds to a page's anchors.
type Added struct {
	Anchors []string
	// Included are the files whose text, headings and all, is pasted into the page.
	Included []string
	// Unknown says that it may add others, which only it could tell. Starts has how some such anchors begin.
	Unknown bool
	Starts  []string
}

var (
	// givesAnchor is what a template needs in order to put an anchor on a page: an id, a heading, or content from elsewhere.
	givesAnchor     = pattern(`\b(?:id|name)\s*=|<h[1-6]|(?m:^#)|\b(?:partial\w*|template|include\w*)\s|[rR]eadFile|\.Content|RenderShortcodes|\.Render\b`)
	templateHeading = pattern(`(?m)^#+ +([^{\n]*)\{[{%]`)
)

// mayAddAnchors reports whether the first of some templates that is there may add an anchor. One that is not in the workspace may.
func (s *Site) mayAddAnchors(names ...string) bool {
	i := slices.IndexFunc(names, s.files.IsFile)
	return i < 0 || givesAnchor().MatchString(s.files.Text(names[i]))
}

// startsOf returns how the anchor of each heading that has a template tag begins.
func startsOf(text string) (starts []string) {
	for _, m := range templateHeading().FindAllStringSubmatch(text, -1) {
		first, _, _ := strings.Cut(facts.Slug(m[1]), "-")
		starts = append(starts, first)
	}
	return starts
}

// AddedAnchors returns what the generator adds to a page, beyond the anchors that its text shows.
func (s *Site) AddedAnchors(file string) Added {
	return s.generator.addedAnchors(s, file, withoutCode(s.files.Text(file)))
}

// IsPartial reports whether a file has no address of its own, so that it is only ever part of other pages, or is not published.
func (s *Site) IsPartial(file string) bool { return s.mapped().own[file] == "" }

var code = pattern("(?ms)^[ \\t>]*```.*?^[ \\t>]*```|`[^`\\n]+`")

// withoutCode keeps a sample of a tag from being taken for the tag.
func withoutCode(text string) string { return code().ReplaceAllString(text, "") }

// at returns the workspace's path for one that is relative to the site's top.
func (s *Site) at(parts ...string) string { return path.Join(append([]string{s.top}, parts...)...) }

// contentFolder returns the folder that a setting names. With no setting it returns the usual one, or if that is missing the top.
func (s *Site) contentFolder(setting, usual string) string {
	switch {
	case setting != "":
		return s.at(setting)
	case s.files.IsFolder(s.at(usual)):
		return s.at(usual)
	}
	return s.top
}

// setBase takes the base from a path or a whole URL.
func (s *Site) setBase(address string) {
	if _, rest, isURL := strings.Cut(address, "//"); isURL {
		_, address, _ = strings.Cut(rest, "/")
	}
	s.base = strings.TrimSuffix(path.Join("/", address), "/")
}

// below returns a file's path within a folder, and whether it is there.
func below(folder, name string) (string, bool) {
	if folder == "." {
		return name, !strings.HasPrefix(name, "../") && name != ".."
	}
	return strings.CutPrefix(name, folder+"/")
}

func withoutExtension(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// asFolder returns the address of a page that is served as a folder.
func asFolder(parts ...string) string {
	return strings.TrimSuffix(path.Join(append([]string{"/"}, parts...)...), "/") + "/"
}
