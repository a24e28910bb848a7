package starter

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
)

// A site is a generator's tree, with how its links resolve.
type site struct {
	name string // The name includes its article.
	rules.Links
}

// A survey looks at one folder of the workspace.
type survey struct {
	fsys fs.FS
	dir  string
}

// recognise looks in the workspace, and then in the folders where a repository usually keeps its site.
func recognise(fsys fs.FS) site {
	for _, dir := range []string{".", "docs", "website", "site", "book", "doc", "src"} {
		if found := (survey{fsys, dir}).site(); found.name != "" {
			return found
		}
	}
	return site{}
}

func (s survey) site() site {
	if text, ok := s.read("book.toml"); ok {
		return site{"an mdBook", rules.Links{Root: s.folder(setting(text, "src"), "src")}}
	}
	if text, ok := s.read("mkdocs.y*ml"); ok {
		return site{"an MkDocs", rules.Links{Root: s.folder(setting(text, "docs_dir"), "docs")}}
	}
	if text, _ := s.read(".vitepress/config.*"); s.folder(".vitepress") != "" {
		root := cmp.Or(setting(text, "srcDir"), ".")
		return site{"a VitePress", rules.Links{Root: s.folder(root), Assets: s.folders(path.Join(root, "public"))}}
	}
	if text, ok := s.read("astro.config.*"); ok {
		return site{"an Astro", s.astro(text)}
	}
	if text, ok := s.read("docusaurus.config.*"); ok {
		links := rules.Links{Root: s.folder("src/pages"), Assets: s.folders("static"), Routes: s.routes("docs", "blog")}
		if setting(text, "routeBasePath") == "/" {
			links.Root = s.folder("docs")
		}
		return site{"a Docusaurus", links}
	}
	text, ok := s.read("hugo.*", "config/_default/hugo.*")
	if other, found := s.read("config.toml", "config.y*ml", "config/_default/config.*"); !ok && found && strings.Contains(strings.ToLower(other), "baseurl") {
		text, ok = other, true
	}
	if ok {
		return site{"a Hugo", rules.Links{Root: s.folder(setting(text, "contentDir"), "content"), Assets: s.folders("static", "assets")}}
	}
	return site{}
}

// astro serves Starlight's pages from the root, and any other collection under its own name.
func (s survey) astro(config string) rules.Links {
	links := rules.Links{Root: s.folder("src/pages"), Assets: s.folders("public")}
	if docs := s.folder("src/content/docs"); docs != "" && (strings.Contains(config, "starlight") || links.Root == "") {
		links.Root = docs
		for _, name := range s.subfolders("src/content/docs") {
			if regexp.MustCompile(`^[a-z]{2}(-[a-zA-Z]{2,4})?$`).MatchString(name) && strings.Contains(config, "locales") {
				links.Locales = append(links.Locales, name)
			}
		}
		return links
	}
	var collections []string
	for _, name := range s.subfolders("src/content") {
		collections = append(collections, "src/content/"+name)
	}
	links.Routes = s.routes(collections...)
	return links
}

// read returns the first file that matches.
func (s survey) read(globs ...string) (string, bool) {
	for _, glob := range globs {
		if names, _ := fs.Glob(s.fsys, path.Join(s.dir, glob)); len(names) > 0 {
			text, _ := workflow.ReadText(rules.NewTree(s.fsys, rules.Links{}), names[0]) // Its name alone tells the generator.
			return text, true
		}
	}
	return "", false
}

// setting finds a path in TOML, YAML or JavaScript, without running any.
func setting(text, key string) string {
	if match := regexp.MustCompile(`(?m)(?:^|[{,])[ \t]*["']?` + key + `["']?[ \t]*[:=][ \t]*["']?([^"'\s,#}]+)`).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func (s survey) folders(names ...string) (found []string) {
	for _, name := range names {
		if info, err := fs.Stat(s.fsys, path.Join(s.dir, name)); name != "" && err == nil && info.IsDir() {
			found = append(found, path.Join(s.dir, name))
		}
	}
	return found
}

// folder returns the first that is there, or "".
func (s survey) folder(names ...string) string { return append(s.folders(names...), "")[0] }

func (s survey) subfolders(name string) (names []string) {
	entries, _ := fs.ReadDir(s.fsys, path.Join(s.dir, name))
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (s survey) routes(names ...string) map[string]string {
	routes := map[string]string{}
	for _, folder := range s.folders(names...) {
		routes["/"+path.Base(folder)+"/"] = folder + "/"
	}
	return routes
}

func (s site) table() string {
	if s.name == "" {
		return ""
	}
	table := fmt.Sprintf("# As in %s site.\n[links]\nroot = %q\n", s.name, cmp.Or(s.Root, "."))
	var routes []string
	for _, prefix := range slices.Sorted(maps.Keys(s.Routes)) {
		routes = append(routes, fmt.Sprintf("%q = %q", prefix, s.Routes[prefix]))
	}
	if routes != nil {
		table += "routes = { " + strings.Join(routes, ", ") + " }\n"
	}
	return table + list("assets", s.Assets) + list("locales", s.Locales) + "\n"
}

func list(key string, values []string) string {
	var quoted []string
	for _, value := range values {
		quoted = append(quoted, strconv.Quote(value))
	}
	if quoted == nil {
		return ""
	}
	return key + " = [" + strings.Join(quoted, ", ") + "]\n"
}
