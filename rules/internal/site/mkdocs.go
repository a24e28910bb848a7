package site

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// mkdocs has its rules from https://www.mkdocs.org/user-guide/writing-your-docs/.
type mkdocs struct {
	config              table
	docs                string
	plugins, extensions table
	// stems has the name of each file, less its extension and any language.
	stems map[string]bool
}

// named reads a list whose entries are a name, or a table of a name and its options. A table of them all is read too.
func named(config table, key string) table {
	all := table{}
	for _, entry := range config.list(key) {
		options := asTable(entry)
		if options == nil {
			options = table{textOf(entry): nil}
		}
		for name, value := range options {
			all[strings.TrimPrefix(path.Base(name), "markdown.extensions.")] = map[string]any(table{}.merge(asTable(value)))
		}
	}
	return all
}

// ascii strips accents, and drops what is then not ASCII.
func ascii(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return -1
		}
		return r
	}, norm.NFKD.String(text))
}

func (m *mkdocs) configure(s *Site) {
	m.config = s.settings(s.at("mkdocs.yml"), s.at("mkdocs.yaml"))
	text := s.files.Text(s.at("mkdocs.yml")) + s.files.Text(s.at("mkdocs.yaml"))
	if parent := m.config.text("INHERIT"); parent != "" {
		m.config, text = s.settings(s.at(parent)).merge(m.config), text+s.files.Text(s.at(parent))
	}
	m.docs = s.contentFolder(m.config.text("docs_dir"), "docs")
	m.plugins, m.extensions = named(m.config, "plugins"), named(m.config, "markdown_extensions")
	s.content = []string{m.docs}
	s.setBase(m.config.text("site_url"))
	toc := m.extensions.table("toc")
	_, custom := toc["slugify"]
	s.OwnSlugs = custom && !strings.Contains(text, "pymdownx.slugs") && !strings.Contains(text, "slugify_unicode")
	separator, isUnicode := cmp.Or(toc.text("separator"), "-"), strings.Contains(text, "slugify_unicode")
	s.Flavor = facts.Flavor{Separator: "_", TagsEndHTML: true, SlugName: fmt.Sprintln("mkdocs", custom, isUnicode, separator)}
	s.Flavor.Slug = func(heading string) string {
		heading = strings.TrimSpace(emoji().ReplaceAllString(heading, ""))
		switch {
		case !custom:
			heading = ascii(heading)
		case !isUnicode: // It is one of PyMdown's, which leave runs of spaces as GitHub does.
			return strings.ReplaceAll(facts.Slug(heading), "-", separator)
		}
		return runOfHyphens().ReplaceAllString(facts.Slug(strings.TrimSpace(notInSlug().ReplaceAllString(heading, ""))), separator)
	}
}

var (
	emoji        = wording.Pattern(`:[a-z+][a-z0-9_+-]*:`)
	notInSlug    = wording.Pattern(`[^\pL\pN_\s-]`)
	runOfHyphens = wording.Pattern(`-+`)
)

// address returns a page's address, given its path in the docs folder.
func (m *mkdocs) address(name string) string {
	name = withoutExtension(name)
	switch {
	case path.Base(name) == "index" || path.Base(name) == "README":
		return asFolder(path.Dir(name))
	case m.config.get("use_directory_urls") == false:
		return "/" + name + ".html"
	}
	return asFolder(name)
}

func (m *mkdocs) mapPages(s *Site) {
	m.stems = map[string]bool{}
	for file, name := range s.filesIn(m.docs) {
		m.stems[stemOf(name)] = true
		if facts.IsMarkdown(file) {
			s.serve(file, m.address(name))
		}
	}
	for old := range m.plugins.table("redirects", "redirect_maps") {
		s.serve("", m.address(old))
	}
	s.static, s.hasPlugins = []string{m.docs}, m.addsPages() || m.uses("i18n", "mike")
	if folder := m.config.table("theme").text("custom_dir"); folder != "" {
		s.static = append(s.static, s.at(folder))
	}
	if blog := m.plugins.table("blog"); blog != nil {
		s.generated = append(s.generated, key(cmp.Or(blog.text("blog_dir"), "blog")))
	}
}

func stemOf(name string) string {
	stem, _, _ := strings.Cut(path.Base(name), ".")
	return strings.ToLower(stem)
}

func (m *mkdocs) uses(plugins ...string) bool {
	return slices.ContainsFunc(plugins, func(name string) bool { return m.plugins.get(name) != nil })
}

func (m *mkdocs) addsPages() bool {
	return m.uses("gen-files", "monorepo", "multirepo", "api-autonav", "mkdocs-autoapi", "autoapi", "simple", "projects", "gallery")
}

// follow resolves a relative link to a file of the docs folder. MkDocs leaves any other link as it is.
func (m *mkdocs) follow(s *Site, from, link string) Target {
	file, validation := path.Join(path.Dir(from), link), m.config.table("validation")
	absoluteLinks := validation.text("absolute_links") + validation.table("links").text("absolute_links")
	switch {
	case strings.Contains(link, "{"):
		return unknown
	case link[0] == '/' && !strings.Contains(absoluteLinks, "relative_to_docs"):
		return s.browse(from, link)
	case link[0] == '/':
		file = path.Join(m.docs, link)
	}
	target := s.file(file)
	if target.Files != nil && s.Owns(file) {
		return target
	}
	if !facts.IsMarkdown(link) {
		target = s.browse(from, link)
	} else if target.Files != nil { // It lies outside the docs folder.
		return unknown
	}
	s.mapped()
	byName := m.uses("i18n", "autolinks", "ezlinks", "roamlinks") && m.stems[stemOf(link)]
	generated := m.addsPages() && !s.files.IsFolder(path.Dir(file))
	target.Unknown = target.Files == nil && (target.Unknown || byName || generated)
	return target
}

var (
	snippet = wording.Pattern(`(?m)^[ \t>]*-+8<-+(?:[ \t]+["']([^"'\n]+)["']|\n((?:[^\n]*\n)*?)[ \t>]*-+8<-+$)`)
	tab     = wording.Pattern(`(?m)^\s*===[+!]? "(.*)"`)
	// mkdocsAdds is a block of mkdocstrings or the like, a macro, or an included page.
	mkdocsAdds = wording.Pattern(`(?m)^\s*::: ?\S|\{%|\{!|^\s*\{\{|^#.*\{\{|^template:`)
)

func (m *mkdocs) addedAnchors(s *Site, _, text string) (added Added) {
	added.Unknown = mkdocsAdds().MatchString(text)
	if _, slugs := m.extensions.table("pymdownx.tabbed")["slugify"]; slugs {
		for _, title := range tab().FindAllStringSubmatch(text, -1) {
			added.Anchors = append(added.Anchors, facts.Slug(title[1]))
			added.Unknown = added.Unknown || m.extensions.table("pymdownx.tabbed").is("combine_header_slug")
		}
	}
	bases := append(m.extensions.table("pymdownx.snippets").texts("base_path"), ".", cmp.Or(m.config.text("docs_dir"), "docs"))
	for _, names := range snippet().FindAllStringSubmatch(text, -1) {
		for name := range strings.FieldsSeq(names[1] + names[2]) {
			name, _, _ = strings.Cut(name, ":") // What follows names some of its lines.
			i := slices.IndexFunc(bases, func(base string) bool { return s.files.IsFile(s.at(base, name)) })
			if i < 0 {
				added.Unknown = true
			} else {
				added.Included = append(added.Included, s.at(bases[i], name))
			}
		}
	}
	return added
}
