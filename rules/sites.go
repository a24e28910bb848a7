package rules

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/internal/site"
)

// siteFolders are where a repository usually keeps a generator's file, if that is not above the pages.
var siteFolders = []string{".", "docs", "doc", "documentation", "website", "site", "docs-site", "www", "web", "book", "src"}

// Generator returns the name of the program that builds a site from the workspace's top or a usual folder of it, or "".
func (t *Tree) Generator() string {
	if sites := t.sitesNear("."); len(sites) > 0 {
		return sites[0].Title
	}
	return ""
}

// siteOf returns the site that a file is a page of, or nil. The nearest generator's file counts.
func (t *Tree) siteOf(name string) *site.Site {
	if t.links.Site == "github" {
		return nil
	}
	if t.older != nil && t.seen == nil { // Its user adds no page and changes no address, so the map need not be made again.
		return t.older.siteOf(name)
	}
	return t.siteByFolder.get(path.Dir(name), func(folder string) *site.Site {
		for ; ; folder = path.Dir(folder) {
			sites := t.sitesNear(folder)
			if i := slices.IndexFunc(sites, func(s *site.Site) bool { return s.Owns(name) }); i >= 0 {
				return sites[i]
			}
			if folder == "." || outside(folder) {
				return nil
			}
		}
	})
}

// sitesNear returns the sites whose generator's file is in a folder, or in a usual subfolder of it.
func (t *Tree) sitesNear(folder string) []*site.Site {
	return t.sitesByFolder.get(folder, func(string) (sites []*site.Site) {
		for _, name := range siteFolders {
			if s := t.siteAt(path.Join(folder, name)); s != nil {
				sites = append(sites, s)
			}
		}
		if named := t.links.Site; sites == nil && folder == "." && named != "" {
			sites = t.searchSites(named)
		}
		return sites
	})
}

func (t *Tree) siteAt(folder string) *site.Site {
	return t.siteByTop.get(folder, func(string) *site.Site {
		if t.listed().lookUp(folder) != directory {
			return nil
		}
		return site.Open(siteFiles{t}, folder, site.GeneratorAt(siteFinder{siteFiles{t.listed()}}, folder, t.links.Site))
	})
}

// searchSites looks for a named generator's file in every folder at the top. With none, the site is at the root.
func (t *Tree) searchSites(name string) (sites []*site.Site) {
	for _, folder := range (siteFiles{t}).Entries(".") {
		if s := t.siteAt(folder); s != nil {
			sites = append(sites, s)
		}
	}
	if s := site.Open(siteFiles{t}, t.links.Root, name); sites == nil && s != nil {
		sites = append(sites, s)
	}
	return sites
}

// listed returns the tree to ask for a folder's whole listing: the older one, if this one probes.
func (t *Tree) listed() *Tree {
	if t.older != nil {
		return t.older
	}
	return t
}

// siteFiles is a tree as package site reads it. A private file has no text.
type siteFiles struct{ *Tree }

func (f siteFiles) IsFile(name string) bool { return f.kind(f.spelling(name)) == regular }

func (f siteFiles) Text(name string) string {
	if f.lookUp(name) != regular || f.isPrivate(name) {
		return ""
	}
	data, _ := f.readInto(new(bytes.Buffer), name) // The file's own check reports that it cannot be read.
	text, _ := f.Decode(name, data)
	return facts.UnixLines(text)
}

func (f siteFiles) Entries(folder string) []string {
	if f.kind(folder) != directory {
		return nil
	}
	return slices.Sorted(maps.Keys(f.folder(folder).entries))
}

// Below takes in the files that git ignores, since a site may have generated pages.
func (f siteFiles) Below(folder string) (files []string) {
	for _, base := range f.Entries(folder) {
		name := path.Join(folder, base)
		switch kind := f.lookUp(name); {
		case base[0] == '.' || base == "node_modules" || base == "_site" || base == "vendor":
		case kind == directory && !f.folder(folder).linked[base]:
			files = append(files, f.Below(name)...)
		case kind == regular:
			files = append(files, name)
		}
	}
	return files
}

// A siteFinder looks for generators' files, and does not note the many that are not there among what a check depends on.
type siteFinder struct{ siteFiles }

func (f siteFinder) IsFile(name string) bool   { return f.lookUp(name) == regular }
func (f siteFinder) IsFolder(name string) bool { return f.lookUp(name) == directory }
