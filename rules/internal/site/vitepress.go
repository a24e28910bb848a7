package site

import (
	"path"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// vitepress has its rules from https://vitepress.dev/guide/routing.
type vitepress struct {
	config script
	source string
	// id matches an attribute list that gives one, between the site's own delimiters.
	id *regexp.Regexp
}

func isVitePress(files Files, folder string) bool {
	return files.IsFolder(path.Join(folder, ".vitepress"))
}

var (
	accents          = wording.Pattern(`[\x{0300}-\x{036F}]`)
	vitepressSpecial = wording.Pattern("[\\s~`!@#$%^&*()\\-_+=[\\]{}|\\\\;:\"'“”‘’<>,.?/]+")
)

func vitepressSlug(text string) string {
	text = accents().ReplaceAllString(norm.NFKD.String(text), "")
	text = strings.ToLower(strings.Trim(vitepressSpecial().ReplaceAllString(text, "-"), "-"))
	if text != "" && '0' <= text[0] && text[0] <= '9' {
		return "_" + text
	}
	return text
}

func (v *vitepress) configure(s *Site) {
	v.config = s.script(".vitepress/config") + s.script(".vitepress/config/index") + s.script(".vitepress/config/shared")
	source, _ := v.config.setting("srcDir", ".")
	v.source = s.at(source)
	s.content = []string{v.source}
	s.Flavor.Slug, s.Flavor.SlugName, s.OwnSlugs = vitepressSlug, "vitepress", strings.Contains(string(v.config), "slugify")
	left, _ := v.config.setting("leftDelimiter", "{")
	right, _ := v.config.setting("rightDelimiter", "}")
	v.id = regexp.MustCompile(regexp.QuoteMeta(left) + `\s*#(\S+?)\s*` + regexp.QuoteMeta(right))
}

func (v *vitepress) mapPages(s *Site) {
	for file, name := range s.filesIn(v.source) {
		if fixed, _, isDynamic := strings.Cut("/"+name, "["); isDynamic {
			s.generated = append(s.generated, path.Dir(fixed))
		} else if facts.IsMarkdown(name) {
			s.serve(file, "/"+withoutExtension(name)+".html")
		}
	}
	s.static = []string{path.Join(v.source, "public"), v.source}
	if v.config.has("rewrites") {
		s.generated = append(s.generated, "/")
	}
}

// follow gives a link to a Markdown file the ending of its page, and follows a relative link to any other file.
func (v *vitepress) follow(s *Site, from, link string) Target {
	if facts.IsMarkdown(link) {
		return s.browse(from, withoutExtension(link)+".html")
	}
	if link[0] == '@' || link[0] == '~' {
		return unknown
	}
	if target := s.file(path.Join(path.Dir(from), link)); link[0] != '/' && target.Files != nil {
		return target
	}
	return s.browse(from, link)
}

// vitepressAdds is an included page, or a script that may import a component.
var vitepressAdds = wording.Pattern(`<!--\s*@include|<script\b`)

func (v *vitepress) addedAnchors(_ *Site, _, text string) Added {
	added := Added{Unknown: vitepressAdds().MatchString(text)}
	for _, m := range v.id.FindAllStringSubmatch(text, -1) {
		added.Anchors = append(added.Anchors, m[1])
	}
	return added
}
