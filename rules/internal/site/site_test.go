package site

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
)

// workspace has the text of each file.
type workspace map[string]string

func (w workspace) IsFile(name string) bool   { _, ok := w[name]; return ok }
func (w workspace) IsFolder(name string) bool { return w.Below(name) != nil }
func (w workspace) Text(name string) string   { return w[name] }

func (w workspace) Below(folder string) (files []string) {
	for _, name := range slices.Sorted(maps.Keys(w)) {
		if folder == "." || strings.HasPrefix(name, folder+"/") {
			files = append(files, name)
		}
	}
	return files
}

func (w workspace) Entries(folder string) (names []string) {
	for _, file := range w.Below(folder) {
		name, _, _ := strings.Cut(strings.TrimPrefix(file, folder+"/"), "/")
		names = append(names, name)
	}
	return slices.Compact(names)
}

func open(t *testing.T, files workspace) *Site {
	t.Helper()
	s := Open(files, ".", GeneratorAt(files, ".", ""))
	if s == nil {
		t.Fatal("no generator was found")
	}
	return s
}

func describe(target Target) string {
	switch {
	case target.Files != nil:
		return target.Files[0]
	case target.Unknown:
		return "unknown"
	}
	return "missing " + target.Missing
}

func TestGeneratorsAreToldApart(t *testing.T) {
	for _, c := range []struct {
		want  string
		files workspace
	}{
		{"hugo", workspace{"config.toml": "baseURL = '/'", "content/a.md": ""}},
		{"", workspace{"config.toml": "base_url = '/'", "content/a.md": ""}},
		{"jekyll", workspace{"_config.yml": ""}},
		{"", workspace{"_config.yml": "source_dir: source"}},
		{"", workspace{"_config.yml": "", "_toc.yml": ""}},
		{"starlight", workspace{"astro.config.mjs": "starlight()"}},
		{"", workspace{"astro.config.mjs": "react()"}},
	} {
		if got := GeneratorAt(c.files, ".", ""); got != c.want {
			t.Errorf("%v: got %q, want %q", c.files, got, c.want)
		}
	}
}

// Each site has the page from, whose address is given, and links says where each link on that page leads.
var sites = []struct {
	title, from, address string
	files                workspace
	links                map[string]string
}{{
	"MkDocs", "docs/a.md", "/manual/a/",
	workspace{"mkdocs.yml": "site_url: https://example.org/manual/", "docs/a.md": "", "docs/b/index.md": "", "NOTES.md": ""},
	map[string]string{
		"b/index.md": "docs/b/index.md", "../b/": "docs/b/index.md", "/manual/b": "docs/b/index.md",
		"c.md": "missing docs/c.md", "/manual/c": "missing /c", "/other": "unknown", "../NOTES.md": "unknown",
	},
}, {
	"Docusaurus", "docs/01-a.md", "/guide/a",
	workspace{
		"docusaurus.config.js": "export default {presets: [['classic', {docs: {routeBasePath: 'guide'}}]]}",
		"docs/01-a.md":         "", "docs/b.md": "---\nslug: /bee\n---", "static/x.png": "",
	},
	map[string]string{
		"b.md": "docs/b.md", "bee": "docs/b.md", "/x.png": "static/x.png", "@site/docs/b.md": "docs/b.md",
		"b": "missing /guide/b", "/blog/post": "unknown",
	},
}, {
	"mdBook", "src/a.md", "/a.html",
	workspace{"book.toml": "", "src/a.md": "", "src/b/README.md": ""},
	map[string]string{"b/README.md": "src/b/README.md", "b/index.html": "src/b/README.md", "c.md": "missing src/c.md"},
}, {
	"VitePress", "a.md", "/a.html",
	workspace{".vitepress/config.ts": "", "a.md": "", "b.md": "", "public/x.png": "", "posts/[id].md": ""},
	map[string]string{"b": "b.md", "b.md": "b.md", "/x.png": "public/x.png", "/posts/7": "unknown", "c": "missing /c"},
}, {
	"Starlight", "src/content/docs/A Page.md", "/a-page/",
	workspace{"astro.config.mjs": "starlight({locales: {}})", "src/content/docs/A Page.md": "", "src/content/docs/de/b.md": ""},
	map[string]string{"/de/a-page/": "src/content/docs/A Page.md", "/b/": "missing /b", "de/b.md": "unknown"},
}, {
	"Hugo", "content/posts/a.md", "/2026/first-post/",
	workspace{
		"hugo.toml":          "[permalinks]\nposts = '/:year/:title'",
		"content/posts/a.md": "---\ntitle: First post\ndate: 2026-01-02\n---", "content/b.md": "---\naliases: [/old]\n---",
	},
	map[string]string{
		`{{< ref "b.md" >}}`: "content/b.md", "/old/": "content/b.md", "/posts/": "",
		`{{< ref "c" >}}`: "missing c", "/posts/a/": "missing /posts/a", "/tags/tea": "unknown",
	},
}, {
	"Jekyll", "_posts/2026-1-2-a.md", "/tea/2026/01/02/a/",
	workspace{"_config.yml": "permalink: pretty", "_posts/2026-1-2-a.md": "---\ncategory: Tea\n---", "b.md": ""},
	map[string]string{
		"{% link b.md %}": "b.md", "{{ site.baseurl }}/b/": "b.md", "{% post_url 2026-1-2-a %}": "_posts/2026-1-2-a.md",
		"{% post_url 2026-1-2-z %}": "missing the post 2026-1-2-z", "{{ page.next }}": "unknown",
	},
}}

func TestLinksLeadWhereTheGeneratorServesThem(t *testing.T) {
	for _, c := range sites {
		s := open(t, c.files)
		if s.Title != c.title || !s.Owns(c.from) || s.AddressOf(c.from) != c.address {
			t.Errorf("%s: got %s, in which %s has the address %q", c.title, s.Title, c.from, s.AddressOf(c.from))
		}
		for link, want := range c.links {
			if got := describe(s.Follow(c.from, link)); got != want {
				t.Errorf("%s: %s leads to %q, want %q", c.title, link, got, want)
			}
		}
	}
}

func TestEveryPageIsServedAtItsOwnAddress(t *testing.T) {
	if len(sites) != len(kinds) {
		t.Error("each generator needs an entry in sites")
	}
	for _, c := range sites {
		s := open(t, c.files)
		for file := range c.files {
			if address := s.AddressOf(file); address != "" && !slices.Contains(s.Follow(c.from, address).Files, file) {
				t.Errorf("%s: %s does not lead to %s", c.title, address, file)
			}
		}
	}
}

func TestRedirects(t *testing.T) {
	s := open(t, workspace{
		"book.toml": "", "src/a.md": "", "src/new/b.md": "",
		"_redirects":   "/old/* /new/:splat\n/gone /nowhere\n/loop /loop\n/* /index.html",
		"netlify.toml": "[[redirects]]\nfrom = '/by/:name'\nto = '/new/:name'",
		"vercel.json":  `{"redirects": [{"source": "/away", "destination": "https://example.org"}]}`,
	})
	for link, want := range map[string]string{
		"/old/b": "src/new/b.md", "/by/b": "src/new/b.md", "/away": "", "/loop": "",
		"/old/c": "missing /old/c", "/gone": "missing /gone", "/other": "missing /other",
	} {
		if got := describe(s.Follow("src/a.md", link)); got != want {
			t.Errorf("%s leads to %q, want %q", link, got, want)
		}
	}
}

func TestSlugs(t *testing.T) {
	for _, c := range [][3]string{
		{"mkdocs.yml", "", "1-cafe-tea"},
		{"hugo.toml", "markup.goldmark.parser.autoIDType = 'github-ascii'", "1-cafe--tea"},
		{"hugo.toml", "markup.goldmark.parser.autoIDType = 'blackfriday'", "1-café-tea"},
		{".vitepress/config.js", "", "_1-cafe-tea"},
	} {
		if got := open(t, workspace{c[0]: c[1]}).Flavor.Slug("1. Café & tea"); got != c[2] {
			t.Errorf("%s with %q: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestAnchorsAreUnknownOnlyWhereSomethingMayAddThem(t *testing.T) {
	for _, c := range []struct {
		config, text string
		unknown      bool
	}{
		{"hugo.toml", "Tea {{< plain >}}", false},
		{"hugo.toml", "Tea {{< titled >}}", true},
		{"hugo.toml", "Tea {{< themed >}}", true},
		{"hugo.toml", "Tea `{{< themed >}}`", false},
		{"docusaurus.config.js", "import Tabs from '@theme/Tabs'", false},
		{"docusaurus.config.js", "import Part from './_part.md'", true},
		{"mkdocs.yml", "::: tea.brew", true},
		{"mkdocs.yml", `--8<-- "gone.md"`, true},
	} {
		files := workspace{c.config: "", "a.md": c.text}
		for name, text := range map[string]string{"plain.html": "<b>", "titled.html": "<h2>"} {
			files[path.Join("layouts/shortcodes", name)] = text
		}
		if got := open(t, files).AddedAnchors("a.md").Unknown; got != c.unknown {
			t.Errorf("%s, %s: got %v", c.config, c.text, got)
		}
	}
}

func TestOnlyAScriptsPlainLiteralsAreRead(t *testing.T) {
	s := &Site{files: workspace{"c.js": "export default {\n// a: 'no',\n a: 'x, //y', 'b': base + '/', c: `${d}`, /* e: 'no' */ }"}}
	for name, want := range map[string]string{"a": "x, //y", "b": "computed", "c": "computed", "e": "default"} {
		got, known := s.script("c").setting(name, "default")
		if !known {
			got = "computed"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
