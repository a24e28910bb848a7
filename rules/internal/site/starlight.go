package site

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// starlight has its rules from https://starlight.astro.build/guides/pages/.
type starlight struct {
	config script
	docs   string
}

func isStarlight(files Files, folder string) bool {
	return slices.ContainsFunc(scripts("astro.config"), func(name string) bool {
		return strings.Contains(files.Text(path.Join(folder, name)), "starlight")
	})
}

func (a *starlight) configure(s *Site) {
	a.config = s.script("astro.config")
	a.docs = s.contentFolder("", "src/content/docs")
	s.content = []string{a.docs}
	base, _ := a.config.setting("base", "/")
	s.setBase(base)
}

var (
	localeName = wording.Pattern(`^[a-z]{2}(?:-[a-zA-Z]{2,4})?$`)
	quotedKey  = wording.Pattern(`['"](/[^'"]*)['"]\s*:`)
)

func (a *starlight) mapPages(s *Site) {
	var locales, pages []string
	for _, name := range s.files.Entries(a.docs) {
		if localeName().MatchString(name) && (a.config == "" || strings.Contains(string(a.config), "locales")) {
			locales = append(locales, strings.ToLower(name))
		}
	}
	for file, name := range s.filesIn(a.docs) {
		if facts.IsMarkdown(name) || path.Ext(name) == ".mdoc" {
			parts := strings.Split(withoutExtension(name), "/")
			for i, part := range parts {
				parts[i] = facts.Slug(part)
			}
			slug := cmp.Or(s.meta(file).text("slug"), path.Join(parts...))
			s.serve(file, asFolder(strings.TrimSuffix("/"+slug, "/index")))
			pages = append(pages, file)
		}
	}
	original, _ := a.config.setting("defaultLocale", "root")
	for _, file := range pages { // A page that is not translated is served in each language as it is.
		first, rest, _ := strings.Cut(s.own[file][1:], "/")
		if !slices.Contains(locales, first) {
			rest = s.own[file]
		} else if first != original {
			continue
		}
		for _, locale := range locales {
			if s.pages[key(locale+"/"+rest)] == nil {
				s.serve(file, asFolder(locale, rest))
			}
		}
	}
	for file, name := range s.filesIn(s.at("src/pages")) {
		if fixed, _, isDynamic := strings.Cut("/"+name, "["); isDynamic {
			s.generated = append(s.generated, path.Dir(fixed))
		} else {
			s.serve(file, strings.TrimSuffix("/"+withoutExtension(name), "index"))
		}
	}
	for _, redirects := range a.config.values("redirects") {
		for _, m := range quotedKey().FindAllStringSubmatch(string(redirects), -1) {
			s.serve("", m[1])
		}
	}
	s.static, s.hasPlugins = []string{s.at("public")}, a.config.has("plugins")
}

// follow resolves a relative link to a file, such as an image. One to a Markdown file works only with a plugin.
func (a *starlight) follow(s *Site, from, link string) Target {
	if link[0] == '@' || link[0] == '~' {
		return unknown
	}
	target := s.file(path.Join(path.Dir(from), link))
	if link[0] == '/' {
		target = s.file(s.at(link))
	}
	if target.Files != nil && facts.IsMarkdown(link) {
		return unknown
	}
	if target.Files != nil || link[0] != '/' && path.Ext(link) != "" && target.Unknown {
		return target
	}
	return s.browse(from, link)
}

func (a *starlight) addedAnchors(_ *Site, _, text string) Added {
	return Added{Unknown: importsContent(text)}
}
