package site

import (
	"path"
	"strings"

	"sluice.example/sluice/rules/facts"
)

// mdbook has its rules from https://rust-lang.github.io/mdBook/format/markdown.html.
type mdbook struct {
	config table
	source string
}

func (m *mdbook) configure(s *Site) {
	m.config = s.settings(s.at("book.toml"))
	m.source = s.contentFolder(m.config.table("book").text("src"), "src")
	s.content = []string{m.source}
	s.setBase(m.config.table("output", "html").text("site-url"))
}

func (m *mdbook) mapPages(s *Site) {
	for file, name := range s.filesIn(m.source) {
		if facts.IsMarkdown(name) {
			s.serve(file, "/"+withoutExtension(name)+".html")
			if strings.EqualFold(withoutExtension(path.Base(name)), "README") {
				s.serve(file, asFolder(path.Dir(name)))
			}
		}
	}
	for old := range m.config.table("output", "html", "redirect") {
		s.serve("", old)
	}
	s.serve("", "/")
	s.serve("", "/print.html")
	s.static = []string{m.source}
}

// follow gives a link to a Markdown file the ending of its page.
func (m *mdbook) follow(s *Site, from, link string) Target {
	if !facts.IsMarkdown(link) {
		return s.browse(from, link)
	}
	target := s.browse(from, withoutExtension(link)+".html")
	if target.Missing != "" {
		target.Missing = path.Join(m.source, withoutExtension(target.Missing)+path.Ext(link))
	}
	return target
}

func (m *mdbook) addedAnchors(_ *Site, _, text string) Added {
	return Added{Unknown: strings.Contains(text, "{{#")}
}
