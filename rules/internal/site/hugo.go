package site

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"sluice.example/sluice/rules/facts"
)

// hugo has its rules from https://gohugo.io/content-management/urls/.
type hugo struct {
	config table
	// languages lists their codes, the default first.
	languages []string
	mounts    []hugoMount
	// sources has the pages by the path that ref knows them by, and again by its last part alone.
	sources map[hugoPath][]string
	// sections has each top folder that holds pages.
	sections map[hugoPath]bool
	placeOf  map[string]hugoPlace
	// layouts are the folders of templates: the site's own, then its themes'.
	layouts []string
	// hasLinkHook says that a render hook looks a plain link up as ref does. A theme that is missing from the workspace may have one.
	hasLinkHook, themeIsMissing bool
}

// A hugoPath is a path in the content tree of one language.
type hugoPath struct{ language, path string }

// A hugoPlace is where a page stands in the content tree. Source is the path that ref knows it by.
type hugoPlace struct{ language, folder, source string }

// A hugoMount is a folder of content, with its place in the content tree. Language is empty if each file's name says it.
type hugoMount struct{ folder, at, language string }

func dataFiles(stems ...string) (names []string) {
	for _, stem := range stems {
		names = append(names, stem+".toml", stem+".yaml", stem+".yml", stem+".json")
	}
	return names
}

func isHugo(files Files, folder string) bool {
	isConfig := func(name string) bool {
		text := strings.ToLower(files.Text(path.Join(folder, name)))
		isZola := strings.Contains(text, "base_url")
		return strings.Contains(text, "baseurl") || name == "config.toml" && !isZola && text != ""
	}
	return hasFile(dataFiles("hugo", "config/_default/hugo")...)(files, folder) ||
		files.IsFolder(path.Join(folder, "content")) && slices.ContainsFunc(dataFiles("config", "config/_default/config"), isConfig)
}

func (h *hugo) configure(s *Site) {
	h.config = s.settings(dataFiles(s.at("hugo"), s.at("config"))...)
	for _, name := range s.files.Entries(s.at("config/_default")) {
		keys, part := strings.Split(withoutExtension(name), "."), s.settings(s.at("config/_default", name))
		for _, key := range slices.Backward(keys) {
			if key != "hugo" && key != "config" && (len(part) != 1 || part.get(key) == nil) {
				part = table{key: map[string]any(part)}
			}
		}
		h.config = h.config.merge(part)
	}
	s.setBase(h.config.text("baseURL"))
	h.languages = []string{strings.ToLower(cmp.Or(h.config.text("defaultContentLanguage"), "en"))}
	for _, mount := range h.config.table("module").tables("mounts") {
		language := cmp.Or(mount.text("lang"), strings.Join(mount.table("sites", "matrix").texts("languages"), ""))
		if at, ok := below("content", path.Clean(mount.text("target"))+"/"); ok {
			h.mounts = append(h.mounts, hugoMount{s.at(mount.text("source")), at, strings.ToLower(language)})
		}
	}
	shared := h.mounts == nil
	for _, code := range slices.Sorted(maps.Keys(h.config.table("languages"))) {
		if lower := strings.ToLower(code); lower != h.languages[0] {
			h.languages = append(h.languages, lower)
		}
		if folder := h.config.table("languages", code).text("contentDir"); folder != "" {
			h.mounts = append(h.mounts, hugoMount{folder: s.at(folder), language: strings.ToLower(code)})
			shared = shared && !strings.EqualFold(code, h.languages[0])
		}
	}
	if shared {
		h.mounts = append(h.mounts, hugoMount{folder: s.contentFolder(h.config.text("contentDir"), "content")})
	}
	// A folder of content that no language has is not published, so its links are unknown.
	s.content = []string{s.at("content")}
	for _, mount := range h.mounts {
		s.content = append(s.content, mount.folder)
	}
	parser := h.config.table("markup", "goldmark", "parser")
	switch s.Flavor.SlugName = cmp.Or(parser.text("autoIDType"), parser.text("autoHeadingIDType")); s.Flavor.SlugName {
	case "blackfriday":
		s.Flavor.Slug = func(text string) string {
			return strings.Join(strings.FieldsFunc(strings.ToLower(text), isNoWord), "-")
		}
	case "github-ascii":
		s.Flavor.Slug = func(text string) string { return facts.Slug(ascii(text)) }
	}
}

func isNoWord(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }

// urlize writes a path as Hugo does in an address.
func (h *hugo) urlize(text string) string {
	text = strings.Map(func(r rune) rune {
		if isNoWord(r) && !unicode.IsMark(r) && !strings.ContainsRune(`./_#+~-@ `, r) {
			return -1
		}
		return r
	}, text)
	text = strings.NewReplacer(" - ", "-", "- ", "-", " -", "-", " ", "-").Replace(strings.Join(strings.Fields(text), " "))
	if h.config.is("disablePathToLower") {
		return text
	}
	return strings.ToLower(text)
}

func (h *hugo) prefix(language string) string {
	if language == h.languages[0] && !h.config.is("defaultContentLanguageInSubdir") {
		return "/"
	}
	return "/" + language
}

func (h *hugo) mapPages(s *Site) {
	h.sources, h.sections, h.placeOf = map[hugoPath][]string{}, map[hugoPath]bool{}, map[string]hugoPlace{}
	h.mapThemes(s)
	taxonomies := []string{"tags", "categories"}
	for _, plural := range h.config.table("taxonomies") {
		taxonomies = append(taxonomies, textOf(plural))
	}
	s.serve("", "/")
	for _, language := range h.languages {
		s.serve("", asFolder(language))
		for _, plural := range taxonomies {
			s.generated = append(s.generated, path.Join(h.prefix(language), plural))
		}
	}
	for _, mount := range h.mounts {
		var resources []hugoPage
		for _, file := range s.files.Below(mount.folder) {
			switch page := h.pageOf(mount, file); {
			case s.folderOf(file) != mount.folder:
			case facts.IsMarkdown(file), slices.Contains([]string{".html", ".htm", ".adoc", ".org", ".rst"}, path.Ext(file)):
				h.mapPage(s, page)
			default:
				resources = append(resources, page)
			}
		}
		for _, resource := range resources {
			h.mapResource(s, resource)
		}
	}
	for section := range h.sections { // Such a folder has a page even if no file is its own.
		if source := (hugoPath{section.language, strings.ToLower(section.path)}); h.sources[source] == nil {
			h.sources[source] = []string{""}
			s.serve("", path.Join(h.prefix(section.language), h.urlize(section.path)))
		}
	}
}

// mapThemes finds the static folders, and any hook for links, in the site and its themes.
func (h *hugo) mapThemes(s *Site) {
	s.static = []string{s.at("static"), s.at("assets")}
	for _, folder := range h.config.texts("staticDir") {
		s.static = append(s.static, s.at(folder))
	}
	for _, mount := range h.config.table("module").tables("mounts") {
		if at, ok := below("static", path.Clean(mount.text("target"))+"/"); ok && at == "" {
			s.static = append(s.static, s.at(mount.text("source")))
		} else if ok {
			s.generated = append(s.generated, key(at))
		}
	}
	h.layouts = []string{s.at("layouts")}
	h.themeIsMissing = h.config.table("module").get("imports") != nil
	for _, theme := range h.config.texts("theme") {
		folder := s.at(cmp.Or(h.config.text("themesDir"), "themes"), theme)
		s.static, h.layouts = append(s.static, path.Join(folder, "static")), append(h.layouts, path.Join(folder, "layouts"))
		h.themeIsMissing = h.themeIsMissing || !s.files.IsFolder(path.Join(folder, "layouts"))
	}
	hook := h.config.table("markup", "goldmark", "renderHooks", "link")
	h.hasLinkHook = len(h.languages) > 1 || hook.is("enableDefault") ||
		slices.Contains([]string{"always", "fallback"}, hook.text("useEmbedded")) ||
		slices.ContainsFunc(h.layouts, func(folder string) bool {
			return hasFile("_markup/render-link.html", "_default/_markup/render-link.html")(s.files, folder)
		})
}

// A hugoPage is a file of the content tree.
type hugoPage struct {
	file, language string
	// folder is its place in the tree, and name its own, with no extension or language.
	folder, name string
}

func (h *hugo) pageOf(mount hugoMount, file string) hugoPage {
	within, _ := below(mount.folder, file)
	within = path.Join("/", mount.at, within)
	p := hugoPage{file, cmp.Or(mount.language, h.languages[0]), path.Dir(within), withoutExtension(path.Base(within))}
	if language := strings.ToLower(strings.TrimPrefix(path.Ext(p.name), ".")); slices.Contains(h.languages, language) {
		p.name, p.language = withoutExtension(p.name), language
	}
	return p
}

func (h *hugo) mapPage(s *Site, p hugoPage) {
	meta, prefix, isSection := s.meta(p.file), h.prefix(p.language), p.name == "_index" || p.name == "index" && p.folder == "/"
	logical := path.Join(p.folder, p.name)
	if p.name == "index" || isSection {
		logical = p.folder
	}
	section, _, _ := strings.Cut(p.folder[1:], "/")
	address := logical
	if slug := meta.text("slug"); slug != "" && !isSection {
		address = path.Join(path.Dir(logical), slug)
	}
	if form := h.permalink(p.language, section, isSection); form != "" {
		address = h.expand(s, form, prefix, logical, meta)
	}
	address = path.Join(prefix, h.urlize(address))
	switch url := meta.text("url"); {
	case url != "" && !strings.Contains(url, ":"):
		if url[0] != '/' {
			url = path.Join(prefix, url)
		}
		address = url
	case url != "":
		address = path.Join(prefix, h.urlize(h.expand(s, url, prefix, logical, meta)))
	case !isSection && (h.config.is("uglyURLs") || h.config.table("uglyURLs").is(section)):
		address += ".html"
	}
	if path.Ext(address) != ".html" {
		address = asFolder(address)
	}
	s.serve(p.file, address)
	s.serve(p.file, strings.ToLower(address))
	for _, alias := range meta.texts("aliases") {
		if !strings.HasPrefix(alias, "/") {
			s.serve(p.file, path.Join(path.Dir(key(address)), alias))
		}
		s.serve(p.file, alias)
		s.serve(p.file, path.Join(prefix, alias))
	}
	if strings.Count(logical, "/") > 1 {
		h.sections[hugoPath{p.language, "/" + section}] = true
	}
	h.placeOf[p.file] = hugoPlace{p.language, p.folder, strings.ToLower(logical)}
	for _, name := range []string{strings.ToLower(logical), strings.ToLower(path.Base(logical))} {
		h.sources[hugoPath{p.language, name}] = append(h.sources[hugoPath{p.language, name}], p.file)
	}
}

// mapResource serves a file that is no page: at its own path, and under the address of the page whose folder holds it.
func (h *hugo) mapResource(s *Site, r hugoPage) {
	name := path.Base(r.file)
	if strings.HasPrefix(name, "_content.") { // It is a template that makes pages.
		s.generated = append(s.generated, path.Join(h.prefix(r.language), h.urlize(r.folder)))
	}
	for _, language := range h.languages {
		if r.language != language && r.language != h.languages[0] {
			continue
		}
		s.serve(r.file, path.Join(h.prefix(language), r.folder, name))
		for folder, rest := r.folder, name; folder != "/"; folder, rest = path.Dir(folder), path.Join(path.Base(folder), rest) {
			for _, page := range h.sources[hugoPath{language, strings.ToLower(folder)}] {
				s.serve(r.file, path.Join(s.own[page], rest))
			}
		}
	}
}

// permalink returns the pattern for a section's pages, or for its own page. It returns "" if there is none.
func (h *hugo) permalink(language, section string, isSection bool) string {
	for _, permalinks := range []table{h.config.table("languages", language, "permalinks"), h.config.table("permalinks")} {
		form := cmp.Or(permalinks.table("page").text(cmp.Or(section, "/")), permalinks.text(cmp.Or(section, "/")))
		if isSection {
			form = permalinks.table("section").text(section)
		}
		if form != "" {
			return form
		}
	}
	return ""
}

// expand fills in a permalink pattern for the page at a logical path.
func (h *hugo) expand(s *Site, form, prefix, logical string, meta table) string {
	name := path.Base(logical)
	section, _, _ := strings.Cut(logical[1:], "/")
	slug := meta.text("slug")
	values := map[string]string{
		":title": meta.text("title"), ":slug": cmp.Or(slug, meta.text("title")), ":section": section, ":sections": path.Dir(logical),
		":filename": name, ":contentbasename": name, ":slugorfilename": cmp.Or(slug, name), ":slugorcontentbasename": cmp.Or(slug, name),
	}
	if date := datePrefix().FindStringSubmatch(cmp.Or(meta.text("date"), meta.text("publishDate"), name)); date != nil {
		values[":year"], values[":month"], values[":day"] = date[1], date[2], date[3]
	}
	return s.fillIn(form, prefix, values)
}
