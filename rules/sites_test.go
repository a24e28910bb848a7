package rules_test

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"sluice.example/sluice/rules"
)

// readSite reads a site in which each link's text is the right answer for it: sound, broken or unknown.
func readSite(t *testing.T, archive string) fstest.MapFS {
	t.Helper()
	a, err := txtar.ParseFile(filepath.Join("testdata/sites", archive))
	if err != nil {
		t.Fatal(err)
	}
	site := fstest.MapFS{}
	for _, f := range a.Files {
		site[f.Name] = &fstest.MapFile{Data: f.Data}
	}
	return site
}

func checkSite(t *testing.T, site fstest.MapFS, links rules.Links) {
	t.Helper()
	tree, checked := rules.NewTree(site, links), 0
	names, err := tree.Find(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		doc, err := tree.Document(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range doc.Links {
			checked++
			if link.Broken != (link.Text == "broken") || link.Unknown != (link.Text == "unknown") {
				t.Errorf("%s: %s is %s; got broken %v, unknown %v. %s", name, link.URL, link.Text, link.Broken, link.Unknown, link.Problem)
			}
		}
	}
	written := 0
	for _, file := range site {
		written += strings.Count(string(file.Data), "](")
	}
	if checked != written {
		t.Errorf("%d links were read, of %d", checked, written)
	}
}

func TestSites(t *testing.T) {
	archives, _ := filepath.Glob("testdata/sites/*.txtar")
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			site := readSite(t, filepath.Base(archive))
			checkSite(t, site, rules.Links{})
			for _, file := range site {
				file.Data = []byte("\ufeff" + strings.ReplaceAll(string(file.Data), "\n", "\r\n"))
			}
			checkSite(t, site, rules.Links{})
		})
	}
}

func TestLinksSettingsOverrideTheSite(t *testing.T) {
	for page, links := range map[string]rules.Links{
		"[sound](#a--b) [broken](#a-b) [sound](/mkdocs.yml)":    {Site: "github"},
		"[sound](#a-b) [sound](/extra/logo.svg) [broken](/nil)": {Routes: map[string]string{"/extra/": "art"}},
		"[sound](/made/up) [broken](#a--b)":                     {Ignore: []string{"/made/*"}},
		"[sound](#a-b) [sound](/docs/a.html) [broken](/a/)":     {Site: "vitepress"},
	} {
		checkSite(t, fstest.MapFS{"mkdocs.yml": {}, "art/logo.svg": {}, "docs/a.md": {Data: []byte("# A & B\n\n" + page)}}, links)
	}
}

func TestALinkIsMeantOnlyOnMoreThanSpelling(t *testing.T) {
	for written, meant := range map[string]string{
		"#pots-cups": "#pots--cups", "#storgae": "#storage", "Setup.md": "setup.md", "moved.md#tins": "deep/moved.md#tins",
		"#uninstall": "", "#step-2": "", "#storages": "", "setups.md": "", "twin.md": "", "moved.md#jars": "",
	} {
		site := fstest.MapFS{"setup.md": {}, "deep/moved.md": {Data: []byte("# Tins")}, "v1/twin.md": {}, "v2/twin.md": {}}
		site["a.md"] = &fstest.MapFile{Data: []byte("# Install\n# Pots & cups\n# Storage\n# Step 1\n\n[a](" + written + ")")}
		doc, err := rules.NewTree(site, rules.Links{}).Document("a.md")
		if err != nil {
			t.Fatal(err)
		}
		if link := doc.Links[0]; !link.Broken || link.Meant != meant {
			t.Errorf("%s: broken %v, meant %q; want %q", written, link.Broken, link.Meant, meant)
		}
	}
}
