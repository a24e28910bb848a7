package site

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// docusaurus has its rules from https://docusaurus.io/docs/advanced/routing.
type docusaurus struct {
	config script
	// sets are the folders of docs: each plugin's own, then its versions and translations.
	sets []docSet
	// computed says that a setting on which addresses depend is no plain literal.
	computed bool
}

// A docSet is a folder of docs, and the addresses under which its pages are served. A page that it lacks is taken from fallback.
type docSet struct {
	folder, fallback, locale string
	bases                    []string
}

func (d *docusaurus) setting(options script, name, fallback string) string {
	value, known := options.setting(name, fallback)
	d.computed = d.computed || !known
	return value
}

func (d *docusaurus) configure(s *Site) {
	d.config = s.script("docusaurus.config")
	base, _ := d.config.setting("baseUrl", "/") // Docusaurus adds it to each link itself.
	s.setBase(base)
	plugins := d.config.after(`content-docs['"]\)?\s*,`)
	// The theme has a key named docs too, which holds sidebar.
	preset := slices.DeleteFunc(d.config.values("docs"), func(options script) bool { return options.has("sidebar") })
	if !slices.Contains(preset, "false") && !slices.ContainsFunc(plugins, func(options script) bool { return !options.has("id") }) {
		plugins = append(plugins, append(preset, "{}")[0])
	}
	for _, options := range plugins {
		d.computed = d.computed || !strings.Contains(string(options), "{") || options.has("numberPrefixParser")
		d.addDocs(s, options)
	}
	s.content = []string{s.at("src/pages"), s.at("blog")}
	for _, set := range d.sets {
		s.content = append(s.content, set.folder)
	}
}

// addDocs adds the sets of one docs plugin. Which version is served at the base depends on settings that are often
// computed, so every version is taken to be.
func (d *docusaurus) addDocs(s *Site, options script) {
	versionSettings := script(",")
	for _, versions := range options.values("versions") {
		options, versionSettings = script(strings.Replace(string(options), string(versions), "0", 1)), versions
	}
	id, base := d.setting(options, "id", ""), path.Join("/", d.setting(options, "routeBasePath", "docs"))
	folder, suffix := s.at(d.setting(options, "path", "docs")), ""
	versioned := "versioned_docs"
	if id != "" && id != "default" {
		suffix, versioned = "-"+id, id+"_"+versioned
	}
	basesOf := func(version string) []string {
		bases := []string{base}
		for _, name := range append(versionSettings.literals("path"), version) {
			bases = append(bases, path.Join(base, name))
		}
		return bases
	}
	sets := map[string]docSet{"current": {folder: folder, bases: []string{base}}}
	for _, name := range s.files.Entries(s.at(versioned)) {
		sets["current"] = docSet{folder: folder, bases: basesOf("next")}
		sets[name] = docSet{folder: s.at(versioned, name), bases: basesOf(strings.TrimPrefix(name, "version-"))}
	}
	for _, version := range slices.Sorted(maps.Keys(sets)) {
		set := sets[version]
		d.sets = append(d.sets, set)
		for _, locale := range s.files.Entries(s.at("i18n")) {
			translated := s.at("i18n", locale, "docusaurus-plugin-content-docs"+suffix, version)
			d.sets = append(d.sets, docSet{translated, set.folder, locale, set.bases})
		}
	}
}

var (
	numberPrefix  = wording.Pattern(`^\d+\s*[-_.]+\s*([^-_.\s].*)$`)
	versionPrefix = wording.Pattern(`^\d+[-_.]\d+`)
)

// withoutNumber drops a prefix that only orders a name, as in 01-intro. It keeps one that looks like a date or a version.
func withoutNumber(name string) string {
	if m := numberPrefix().FindStringSubmatch(name); m != nil && !versionPrefix().MatchString(name) {
		return m[1]
	}
	return name
}

// slugOf returns the address of a doc within its set, given its path there.
func slugOf(name string, meta table) string {
	parts := strings.Split(withoutExtension(name), "/")
	last := len(parts) - 1
	stem := strings.ToLower(parts[last])
	isIndex := stem == "index" || stem == "readme" || last > 0 && strings.EqualFold(stem, parts[last-1])
	for i := range parts {
		if meta.get("parse_number_prefixes") != false {
			parts[i] = withoutNumber(parts[i])
		}
	}
	folder, slug := path.Join(parts[:last]...), meta.text("slug")
	switch {
	case strings.HasPrefix(slug, "/"):
		return slug
	case slug == "" && isIndex:
		return asFolder(folder)
	}
	return path.Join("/", folder, cmp.Or(slug, meta.text("id"), parts[last]))
}

func isPartial(name string) bool { return strings.Contains("/"+name, "/_") }

func (d *docusaurus) mapPages(s *Site) {
	for _, set := range d.sets {
		d.mapDocs(s, set)
	}
	for file, name := range s.filesIn(s.at("src/pages")) {
		if !isPartial(name) {
			s.serve(file, strings.TrimSuffix("/"+withoutExtension(name), "index"))
			if slug := s.meta(file).text("slug"); slug != "" {
				s.serve(file, slug)
			}
		}
	}
	for _, from := range d.config.literals("from") {
		s.serve("", from)
	}
	s.static = []string{s.at("static")}
	for _, folder := range d.config.literals("staticDirectories") {
		s.static = append(s.static, s.at(folder))
	}
	s.generated = append(s.generated, "/search", "/blog")
	for _, options := range d.config.values("blog") {
		base, _ := options.setting("routeBasePath", "blog")
		s.generated = append(s.generated, key(base))
	}
	if d.computed {
		s.generated = append(s.generated, "/")
	}
	s.hasPlugins = d.config.has("plugins")
}

func (d *docusaurus) mapDocs(s *Site, set docSet) {
	trailingSlash := slices.Contains(d.config.values("trailingSlash"), "true")
	serve := func(file, slug string) {
		for _, base := range set.bases {
			address := path.Join("/", set.locale, base, slug)
			if strings.HasSuffix(slug, "/") || trailingSlash {
				address = asFolder(address)
			}
			s.serve(file, address)
			s.serve(file, key(address)+".html")
		}
	}
	for _, folder := range slices.Compact([]string{set.folder, cmp.Or(set.fallback, set.folder)}) {
		for file, name := range s.filesIn(folder) {
			switch {
			case strings.HasPrefix(path.Base(name), "_category_."):
				if slug := s.settings(file).table("link").text("slug"); slug != "" {
					serve("", slug)
				}
			case facts.IsMarkdown(name) && !isPartial(name) && (folder == set.folder || !s.files.IsFile(path.Join(set.folder, name))):
				serve(file, slugOf(name, s.meta(file)))
			}
		}
	}
	for _, slug := range s.script("sidebars").literals("slug") {
		serve("", slug)
	}
	for _, base := range set.bases {
		s.generated = append(s.generated, path.Join("/", set.locale, base, "category"), path.Join("/", set.locale, base, "tags"))
	}
}

// follow resolves a link that names a Markdown file, or a relative one that names another file.
func (d *docusaurus) follow(s *Site, from, link string) Target {
	if rest, ok := strings.CutPrefix(link, "@site/"); ok {
		return s.file(s.at(rest))
	}
	if strings.ContainsAny(link, "{@") {
		return unknown
	}
	folder, set := s.folderOf(from), docSet{}
	if i := slices.IndexFunc(d.sets, func(set docSet) bool { return set.folder == folder }); i >= 0 {
		set = d.sets[i]
	}
	within, _ := below(folder, path.Dir(from)+"/")
	fallback := cmp.Or(set.fallback, folder)
	var names []string
	if link[0] != '/' {
		names = append(names, path.Join(folder, within, link), path.Join(fallback, within, link))
	}
	if facts.IsMarkdown(link) && !strings.HasPrefix(link, ".") {
		names = append(names, path.Join(folder, link), path.Join(fallback, link), s.at(link))
	}
	if names != nil && path.Ext(link) != "" {
		if target := s.file(names...); target.Files != nil || facts.IsMarkdown(link) {
			return target
		}
	}
	if link[0] == '/' && set.locale != "" { // A link from the root stays in the page's language.
		if target := s.browse(from, "/"+set.locale+link); target.Files != nil {
			return target
		}
	}
	return s.browse(from, link)
}

func (d *docusaurus) addedAnchors(_ *Site, _, text string) Added {
	return Added{Unknown: importsContent(text)}
}
