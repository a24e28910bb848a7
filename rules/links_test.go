package rules_test

import (
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"sluice.example/sluice/rules"
)

func TestLinks(t *testing.T) {
	site := fstest.MapFS{}
	for _, name := range strings.Fields(`README.md docs/index.md docs/guide/README.md docs/guide/setup.mdx docs/guide/v2.4.md 
docs/api.md docs/api/a.md
		docs/春天.md docs/zh/index.md docs/code/main.go content/first.md public/logo.svg`) {
		site[name] = &fstest.MapFile{Data: []byte("# Top One\n\n<a id=\"Own\"></a>\n")}
	}
	site["docs/cafe\u0301.md"] = site["README.md"]
	configured := rules.Links{
		Root: "docs", Routes: map[string]string{"/posts/": "content/"}, Assets: []string{"public"},
		Locales: []string{"zh"}, Ignore: []string{"/demo/*", "*#fig-*"},
	}
	for _, c := range []struct {
		links        rules.Links
		sound, wrong string
	}{
		{
			sound: `setup.mdx ./setup setup.html setup/ setup?tab=1#top-one v2.4 . ./ index.html ../ ../api#own ../api/
				../setup/ ../code/ ../code/main.go#L3
				/README.md /docs/guide#top-one ../%E6%98%A5%E5%A4%A9.md ../café.md # #top
				../../../outside.md {{site}}/a https://a.example/x //a.example`,
			wrong: `setup.md Setup.mdx setup#two v9.9 ../setup.mdx /guide/setup ../api.md/x #nowhere .#two`,
		},
		{
			links: configured,
			sound: `/ /guide/setup /guide/ /posts/first#top-one /logo.svg /zh/api/#own /demo/x/y setup#fig-1 ../../std/index.html`,
			wrong: `/posts/second /postscript /README.md /zh/nothing /fr/api ../../README.md#two`,
		},
	} {
		urls := strings.Fields(c.sound + " " + c.wrong)
		page := "[x](" + strings.Join(urls, ")\n[x](") + ")"
		tree := rules.TreeOptions{FS: site, Links: c.links}.With("docs/guide/page.md", []byte(page)).NewTree()
		doc, err := tree.Document("docs/guide/page.md")
		if err != nil || len(doc.Links) != len(urls) {
			t.Fatal(doc, err)
		}
		for i, link := range doc.Links {
			if want := i >= len(strings.Fields(c.sound)); link.Broken != want {
				t.Errorf("%s: broken is %v, want %v (%s)", link.URL, link.Broken, want, link.Problem)
			}
		}
	}
}

func TestFindHonoursGitignore(t *testing.T) {
	site := fstest.MapFS{
		".gitignore":      {Data: []byte("# comment\r\nbuild/\r\n/top.md\r\n*.draft.md\r\n!keep.draft.md\r\ngen/**\r\n")},
		"docs/.gitignore": {Data: []byte("private.md\n[[:digit:]].md\n")},
	}
	for _, name := range strings.Fields(`a.MD top.md a.draft.md keep.draft.md private.md .hidden/a.md build/a.md gen/a.md a.txt
		build/a.draft.md build/build/a.md docs/1.md docs/top.md docs/private.md docs/build/a.md docs/b.mdx docs/._b.mdx`) {
		site[name] = &fstest.MapFile{}
	}
	tree := rules.NewTree(site, rules.Links{})
	for paths, want := range map[string]string{
		".":                           "a.MD docs/b.mdx docs/top.md keep.draft.md private.md",
		"docs":                        "docs/b.mdx docs/top.md",
		"build .hidden ./top.md":      ".hidden/a.md build/a.md top.md",
		`docs\private.md a.txt a.txt`: "a.txt docs/private.md",
	} {
		if got, err := tree.Find(strings.Fields(paths)...); err != nil || !reflect.DeepEqual(got, strings.Fields(want)) {
			t.Errorf("%s: got %v, %v; want %s", paths, got, err, want)
		}
	}
}
