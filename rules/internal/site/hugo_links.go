package site

import (
	"path"
	"slices"
	"strings"

	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

var hugoRef = wording.Pattern("^\\{\\{[<%]\\s*(?:rel)?ref\\s+(?:path=)?[\"`]?([^\"`]*?)[\"`]?\\s*[>%]\\}\\}$")

func (h *hugo) follow(s *Site, from, link string) Target {
	if s.IsPartial(from) {
		return unknown
	}
	if m := hugoRef().FindStringSubmatch(link); m != nil {
		if m[1] == "" {
			return found(from)
		}
		files := h.lookUp(from, m[1])
		return Target{Files: files, Missing: m[1], Unknown: files == nil && s.visit(m[1], 0).Unknown}
	}
	target := s.browse(from, link)
	if strings.Contains(link, "{") {
		return target
	}
	files := h.lookUp(from, link)
	if beside := path.Join(path.Dir(from), link); link[0] != '/' && !facts.IsMarkdown(link) && s.files.IsFile(beside) {
		files = append(slices.Clip(files), beside)
	}
	if h.hasLinkHook {
		target.Files = slices.Concat(files, target.Files)
	}
	target.Unknown = target.Files == nil && (target.Unknown || h.themeIsMissing && files != nil)
	return target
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
		if files := h.sources[hugoPath{language, name}]; files != nil {
			return files
		}
		if name == "/" {
			return []string{""}
		}
	}
	return nil
}

var hugoShortcode = wording.Pattern(`\{\{[<%]\s*([\w./-]+)`)

// addedAnchors cannot tell what some shortcodes add, nor what a layout puts on a page that has no text.
// A translation with no text is taken to show its original.
func (h *hugo) addedAnchors(s *Site, file, text string) Added {
	_, body := facts.CutFrontMatter(text)
	s.mapped()
	place := h.placeOf[file]
	original := h.sources[hugoPath{h.languages[0], place.source}]
	if place.language != h.languages[0] && original != nil && isEmpty().MatchString(body) {
		return Added{Included: original}
	}
	adds := func(m []string) bool {
		var templates []string
		for _, folder := range h.layouts {
			templates = append(templates, path.Join(folder, "_shortcodes", m[1]+".html"), path.Join(folder, "shortcodes", m[1]+".html"))
		}
		isBuiltIn := slices.Contains([]string{"ref", "relref", "highlight", "youtube", "vimeo", "param"}, m[1])
		return m[1][0] != '/' && !isBuiltIn && s.mayAddAnchors(templates...)
	}
	shortcodes := hugoShortcode().FindAllStringSubmatch(body, -1)
	return Added{Starts: startsOf(body), Unknown: isEmpty().MatchString(body) || slices.ContainsFunc(shortcodes, adds)}
}
