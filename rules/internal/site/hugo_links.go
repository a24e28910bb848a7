package site

import (
	"path"
	"slices"
	"strings"

	"sluice.example/sluice/rules/facts"
)

var hugoRef = pattern("^\\{\\{[<%]\\s*(?:rel)?ref\\s+(?:path=)?[\"`]?([^\"`]*?)[\"`]?\\s*[>%]\\}\\}$")

func (h *hugo) rewrite(s *Site, from, link string) (Target, bool) {
	s.mapped()
	if s.own[from] == "" {
		return unknown, true
	}
	if m := hugoRef().FindStringSubmatch(link); m != nil {
		if m[1] == "" {
			return found(from), true
		}
		files := h.lookUp(from, m[1])
		return Target{Files: files, Missing: m[1], Unknown: files == nil && s.visit(m[1], 0).Unknown}, true
	}
	target := s.browse(from, link)
	if strings.Contains(link, "{") {
		return target, true
	}
	files := h.lookUp(from, link)
	if beside := path.Join(path.Dir(from), link); link[0] != '/' && !facts.IsMarkdown(link) && s.files.IsFile(beside) {
		files = append(slices.Clip(files), beside)
	}
	if h.hooked {
		target.Files = slices.Concat(files, target.Files)
	}
	target.Unknown = target.Files == nil && (target.Unknown || h.unseen && files != nil)
	return target, true
}

// lookUp finds a page as ref does: from the root after a slash, and otherwise beside the page, from the root, or by its name alone.
func (h *hugo) lookUp(from, ref string) []string {
	language, folder := h.placeOf[from].language, h.placeOf[from].folder
	ref = strings.ToLower(ref)
	if facts.IsMarkdown(ref) || path.Ext(ref) == ".html" {
		ref = strings.TrimSuffix(withoutExtension(ref), "."+language)
	}
	if name := path.Base(ref); name == "index" || name == "_index" {
		ref = path.Dir(ref)
	}
	names := []string{path.Join("/", ref)}
	if !strings.HasPrefix(ref, "/") {
		names = []string{path.Join(strings.ToLower(folder), ref), path.Join(strings.ToLower(path.Dir(folder)), ref), names[0], ref}
	}
	for _, name := range names {
		if files := h.sources[[2]string{language, name}]; files != nil {
			return files
		}
		if name == "/" {
			return []string{""}
		}
	}
	return nil
}

var hugoShortcode = pattern(`\{\{[<%]\s*([\w./-]+)`)

// addedAnchors cannot tell what some shortcodes add, nor what a layout puts on a page that has no text.
// A translation with no text is taken to show its original.
func (h *hugo) addedAnchors(s *Site, file, text string) Added {
	_, body := facts.CutFrontMatter(text)
	s.mapped()
	place := h.placeOf[file]
	if original := h.sources[[2]string{h.languages[0], place.source}]; place.language != h.languages[0] && original != nil && isEmpty().MatchString(body) {
		return Added{Included: original}
	}
	adds := func(m []string) bool {
		var templates []string
		for _, folder := range h.layouts {
			templates = append(templates, path.Join(folder, "_shortcodes", m[1]+".html"), path.Join(folder, "shortcodes", m[1]+".html"))
		}
		return m[1][0] != '/' && !slices.Contains([]string{"ref", "relref", "highlight", "youtube", "vimeo", "param"}, m[1]) && s.mayAddAnchors(templates...)
	}
	return Added{Starts: startsOf(body), Unknown: isEmpty().MatchString(body) || slices.ContainsFunc(hugoShortcode().FindAllStringSubmatch(body, -1), adds)}
}

var isEmpty = pattern(`^\s*(?:<!--[^>]*-->\s*)*$`)
