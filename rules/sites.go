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
	if sites := t.links.sitesNear("."); len(sites) > 0 {
		return sites[0].Title
	}
	return ""
}

// siteOf returns the site that a file is a page of, or nil. The nearest generator's file counts.
func (r *linkResolver) siteOf(name string) *site.Site {
	if r.Site == "github" {
		return nil
	}
	if r.tree.options.Base != nil && !r.tree.options.Watch {
		// Its user adds no page and changes no address, so the map need not be made again.
		return r.tree.options.Base.links.siteOf(name)
	}
	return r.siteByFolder.get(path.Dir(name), func(folder string) *site.Site {
		for ; ; folder = path.Dir(folder) {
			sites := r.sitesNear(folder)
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
func (r *linkResolver) sitesNear(folder string) []*site.Site {
	return r.sitesByFolder.get(folder, func(string) (sites []*site.Site) {
		for _, name := range siteFolders {
			if s := r.siteAt(path.Join(folder, name)); s != nil {
				sites = append(sites, s)
			}
		}
		if named := r.Site; sites == nil && folder == "." && named != "" {
			sites = r.searchSites(named)
		}
		return sites
	})
}

func (r *linkResolver) siteAt(folder string) *site.Site {
	return r.siteByTop.get(folder, func(string) *site.Site {
		if r.tree.listed().lookUp(folder) != directory {
			return nil
		}
		return site.Open(siteFiles{r.tree}, folder, site.GeneratorAt(siteFinder{siteFiles{r.tree.listed()}}, folder, r.Site))
	})
}

// searchSites looks for a named generator's file in every folder at the top. With none, the site is at the root.
func (r *linkResolver) searchSites(name string) (sites []*site.Site) {
	for _, folder := range (siteFiles{r.tree}).Entries(".") {
		if s := r.siteAt(folder); s != nil {
			sites = append(sites, s)
		}
	}
	if s := site.Open(siteFiles{r.tree}, r.Root, name); sites == nil && s != nil {
		sites = append(sites, s)
	}
	return sites
}

// listed returns the tree to ask for a folder's whole listing: its base, if it has one.
func (t *Tree) listed() *Tree {
	if t.options.Base != nil {
		return t.options.Base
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
