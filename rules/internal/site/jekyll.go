package site

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// jekyll has its rules from https://jekyllrb.com/docs/permalinks/, with the plugins that GitHub Pages turns on.
type jekyll struct {
	config table
	source string
	// posts has each post by its name, as post_url gives it.
	posts map[string]string
}

// isJekyll passes over Hexo and Jupyter Book, whose file has the same name.
func isJekyll(files Files, folder string) bool {
	return hasFile("_config.yml", "_config.yaml")(files, folder) && !hasFile("_toc.yml")(files, folder) &&
		!strings.Contains(files.Text(path.Join(folder, "_config.yml")), "source_dir:")
}

func (j *jekyll) configure(s *Site) {
	j.config = s.settings(s.at("_config.yml"), s.at("_config.yaml"))
	j.source = s.at(j.config.text("source"))
	s.content, s.Flavor.TagsEndHTML = []string{j.source}, true
	s.setBase(j.config.text("baseurl"))
}

var jekyllStyles = map[string]string{
	"date":     "/:categories/:year/:month/:day/:title:output_ext",
	"pretty":   "/:categories/:year/:month/:day/:title/",
	"ordinal":  "/:categories/:year/:y_day/:title:output_ext",
	"weekdate": "/:categories/:year/W:week/:short_day/:title:output_ext",
	"none":     "/:categories/:title:output_ext",
}

func (j *jekyll) mapPages(s *Site) {
	j.posts = map[string]string{}
	s.serve("", "/")
	for file, name := range s.filesIn(j.source) {
		switch extension := path.Ext(name); {
		case facts.IsMarkdown(name), extension == ".html", extension == ".htm", extension == ".xml", extension == ".adoc":
			j.mapPage(s, file, name)
		case extension == ".scss", extension == ".sass":
			s.serve(file, withoutExtension(name)+".css")
		case isPartial(name): // A collection's other files are served without the underscore.
			s.serve(file, strings.Replace("/"+strings.TrimPrefix(name, j.config.text("collections_dir")+"/"), "/_", "/", 1))
		}
	}
	s.static = []string{j.source}
	if j.config.get("theme") != nil || j.config.get("remote_theme") != nil {
		s.generated = append(s.generated, "/assets/css", "/assets/js")
	}
	plugins := strings.Join(append(j.config.texts("plugins"), j.config.texts("gems")...), " ")
	s.hasPlugins = s.files.IsFolder(path.Join(j.source, "_plugins")) || addsJekyllPages().MatchString(plugins)
}

var (
	addsJekyllPages = wording.Pattern(`archives|paginate-v2|polyglot|languages|tagging|datapage|category`)
	postName        = wording.Pattern(`^\d{4}-\d\d?-\d\d?-(.+)$`)
	collectionPath  = wording.Pattern(`^(?:(.*)/)?_([^/]+)/(.*)$`)
)

func (j *jekyll) mapPage(s *Site, file, name string) {
	stem, collection, within, above := withoutExtension(path.Base(name)), "pages", name, ""
	if m := collectionPath().FindStringSubmatch(name); m != nil {
		above, collection, within = strings.TrimPrefix(m[1], j.config.text("collections_dir")), m[2], m[3]
	}
	settings := j.config.table("collections", collection)
	isPublished := settings.is("output") || slices.Contains(j.config.texts("include"), "_"+collection)
	if collection != "pages" && collection != "posts" && !isPublished {
		return
	}
	meta, style := j.defaults(name, collection), cmp.Or(j.config.text("permalink"), "date")
	maps.Copy(meta, s.meta(file))
	style = cmp.Or(jekyllStyles[style], style)
	categories := strings.Fields(strings.Join(append(meta.texts("categories"), meta.texts("category")...), " "))
	values := map[string]string{
		":collection": collection, ":path": withoutExtension(within), ":name": hyphenate(strings.ToLower(stem)), ":basename": stem,
		":output_ext": ".html", ":categories": strings.ToLower(path.Join(above, path.Join(categories...))),
	}
	title, ending := stem, ":output_ext"
	if strings.HasSuffix(style, "/") {
		ending = "/"
	}
	form := cmp.Or(settings.text("permalink"), "/:collection/:path"+ending)
	switch m := postName().FindStringSubmatch(stem); {
	case collection == "posts" && m != nil:
		title, form, j.posts[stem] = m[1], cmp.Or(settings.text("permalink"), style), file
	case settings == nil:
		form, values[":path"] = "/:path/:basename"+ending, path.Dir(name)
	}
	if collection != "posts" && (stem == "index" || settings == nil && stem == "README") && settings.text("permalink") == "" {
		form = asFolder(path.Dir(strings.Replace("/"+name, "/_", "/", 1)))
	}
	values[":title"] = hyphenate(cmp.Or(meta.text("slug"), title))
	values[":slug"] = strings.ToLower(values[":title"])
	if date := datePrefix().FindStringSubmatch(cmp.Or(meta.text("date"), stem)); date != nil {
		values[":year"], values[":short_year"] = date[1], date[1][2:]
		values[":month"], values[":day"] = fmt.Sprintf("%02s", date[2]), fmt.Sprintf("%02s", date[3])
		values[":i_month"], values[":i_day"] = strings.TrimPrefix(date[2], "0"), strings.TrimPrefix(date[3], "0")
	}
	address := s.fillIn(cmp.Or(meta.text("permalink"), form), "/", values)
	if strings.HasSuffix(address, "/") {
		s.serve(file, asFolder(address))
	} else {
		s.serve(file, path.Join("/", address))
		s.serve(file, strings.TrimSuffix(address, ".html")+".html")
	}
	for _, old := range meta.texts("redirect_from") {
		s.serve(file, old)
		s.serve(file, strings.TrimSuffix(key(old), ".html")+".html")
	}
}

var notInAddress = wording.Pattern(`[^\pL\pN._~!$&'()+,;=@]+`)

func hyphenate(text string) string {
	return strings.Trim(notInAddress().ReplaceAllString(text, "-"), "-")
}

// defaults returns the front matter that the configuration gives a file.
func (j *jekyll) defaults(name, collection string) table {
	meta := table{}
	for _, entry := range j.config.tables("defaults") {
		scope := entry.table("scope")
		prefix, _, _ := strings.Cut(scope.text("path"), "*")
		if strings.HasPrefix(name, strings.TrimPrefix(prefix, "/")) && cmp.Or(scope.text("type"), collection) == collection {
			maps.Copy(meta, entry.table("values"))
		}
	}
	return meta
}

var (
	siteAddress = wording.Pattern(`^(?:\{\{-?\s*site\.(?:url|baseurl|github\.url)\s*-?\}\})+`)
	jekyllTag   = wording.Pattern(`^/?\{%-?\s*(link|post_url)\s+["']?([^{}"']+?)["']?\s*-?%\}$`)
	urlFilter   = wording.Pattern(`^\{\{-?\s*["']([^"'{}]+)["']\s*\|\s*(?:relative_url|absolute_url|prepend:\s*site\.baseurl)\s*-?\}\}$`)
)

func (j *jekyll) follow(s *Site, from, link string) Target {
	rest := siteAddress().ReplaceAllString(link, "")
	if m := jekyllTag().FindStringSubmatch(rest); m != nil && m[1] == "link" {
		return s.file(path.Join(j.source, m[2]), path.Join(j.source, j.config.text("collections_dir"), m[2]))
	} else if m != nil {
		s.mapped()
		if file := j.posts[path.Base(m[2])]; file != "" {
			return found(file)
		}
		return Target{Missing: "the post " + m[2]}
	}
	if m := urlFilter().FindStringSubmatch(rest); m != nil {
		rest = m[1]
	}
	switch {
	case strings.Contains(rest, "{"):
		return unknown
	case rest != link:
		return s.visit(rest, 0)
	}
	// GitHub, and GitHub Pages, follow a link to a source file.
	file := path.Join(path.Dir(from), link)
	if link[0] == '/' {
		file = path.Join(j.source, link)
	}
	if target := s.file(file); target.Files != nil || facts.IsMarkdown(link) {
		return target
	}
	target := s.browse(from, link)
	target.Unknown = target.Files == nil && (target.Unknown || link[0] != '/' && s.files.IsFolder(file))
	return target
}

var (
	jekyllLoop    = wording.Pattern(`\{%-?\s*(?:for|render|include_)`)
	jekyllInclude = wording.Pattern(`\{%-?\s*include\s+([^\s%]+)`)
)

func (j *jekyll) addedAnchors(s *Site, _, text string) Added {
	_, body := facts.CutFrontMatter(text)
	includes := slices.ContainsFunc(jekyllInclude().FindAllStringSubmatch(body, -1), func(m []string) bool {
		return s.mayAddAnchors(path.Join(j.source, "_includes", m[1]))
	})
	isUnknown := includes || isEmpty().MatchString(body) || jekyllLoop().MatchString(body)
	return Added{Anchors: []string{"markdown-toc"}, Starts: startsOf(body), Unknown: isUnknown}
}
