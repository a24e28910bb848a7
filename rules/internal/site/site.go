// Package site works out which file each address of a site serves, from a generator's configuration and its pages' front matter.
//
// It runs no generator and no JavaScript. Where only running them could tell, a link's target is unknown, and never missing.
//
// To add a generator, implement the interface generator in a file of its own, and list it in kinds.
package site

import (
	"iter"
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
	// Text returns a file's text, with Unix line ends, or "" if it cannot be read.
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
	// follow returns where a page's link leads. It leaves to [Site.browse] a link that the generator does not rewrite.
	follow(s *Site, from, link string) Target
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
	{"mkdocs", "MkDocs", hasFile("mkdocs.yml", "mkdocs.yaml"), func() generator { return new(mkdocs) }},
	{"docusaurus", "Docusaurus", hasFile(scripts("docusaurus.config")...), func() generator { return new(docusaurus) }},
	{"mdbook", "mdBook", hasFile("book.toml"), func() generator { return new(mdbook) }},
	{"vitepress", "VitePress", isVitePress, func() generator { return new(vitepress) }},
	{"starlight", "Starlight", isStarlight, func() generator { return new(starlight) }},
	{"hugo", "Hugo", isHugo, func() generator { return new(hugo) }},
	{"jekyll", "Jekyll", isJekyll, func() generator { return new(jekyll) }},
}

func hasFile(names ...string) func(Files, string) bool {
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
	// root is the folder of the generator's own file, and content has the folders that hold the pages.
	root    string
	content []string
	// base is the address of the site on its host, such as /manual. It is empty for the host's root.
	base string

	mapOnce sync.Once
	addresses
	// children has the last parts of the addresses under each address.
	childrenOnce sync.Once
	children     map[string][]string
}

// GeneratorAt returns the name of the generator that has its own file in a folder, or "". If name is not empty, only
// that generator is looked for.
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
	s := &Site{Title: kinds[i].title, files: files, generator: kinds[i].create(), root: folder}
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

// IsPartial reports whether a file has no address of its own, so that it is only ever part of other pages, or is not published.
func (s *Site) IsPartial(file string) bool { return s.mapped().own[file] == "" }

// at returns the workspace's path for one that is relative to the site's root.
func (s *Site) at(parts ...string) string { return path.Join(append([]string{s.root}, parts...)...) }

// contentFolder returns the folder that a setting names. With no setting it returns the usual one, or if that is missing the root.
func (s *Site) contentFolder(setting, usual string) string {
	switch {
	case setting != "":
		return s.at(setting)
	case s.files.IsFolder(s.at(usual)):
		return s.at(usual)
	}
	return s.root
}

// setBase takes the base from a path or a whole URL.
func (s *Site) setBase(address string) {
	if _, rest, isURL := strings.Cut(address, "//"); isURL {
		_, address, _ = strings.Cut(rest, "/")
	}
	s.base = strings.TrimSuffix(path.Join("/", address), "/")
}

// filesIn yields each file under a folder: its path in the workspace, and its path in the folder.
func (s *Site) filesIn(folder string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, file := range s.files.Below(folder) {
			if name, _ := below(folder, file); !yield(file, name) {
				return
			}
		}
	}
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
