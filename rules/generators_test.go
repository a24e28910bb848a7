//go:build tools

package rules_test

import (
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var builtLink = regexp.MustCompile(`<a href="([^"]*)">(sound|broken)</a>`)

// The real generators must agree with the answers that TestSites holds Sluice to.
func TestGenerators(t *testing.T) {
	for archive, command := range map[string]string{
		"hugo.txtar":           "hugo --destination",
		"hugo-languages.txtar": "hugo --source website --destination",
		"mkdocs.txtar":         "mkdocs build --site-dir",
	} {
		t.Run(archive, func(t *testing.T) {
			site, source, out := readSite(t, archive), t.TempDir(), t.TempDir()
			if err := os.CopyFS(source, site); err != nil {
				t.Fatal(err)
			}
			words := append(strings.Fields(command), out)
			build := exec.Command(words[0], words[1:]...)
			build.Dir = source
			if said, err := build.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, said)
			}
			left := 0
			for _, file := range site {
				left += strings.Count(string(file.Data), "[sound]") + strings.Count(string(file.Data), "[broken]")
			}
			_ = fs.WalkDir(os.DirFS(out), ".", func(name string, _ fs.DirEntry, _ error) error {
				page, _ := os.ReadFile(filepath.Join(out, name))
				for _, m := range builtLink.FindAllStringSubmatch(string(page), -1) {
					left--
					if leads(out, name, m[1]) != (m[2] == "sound") {
						t.Errorf("%s: %s is not %s", name, m[1], m[2])
					}
				}
				return nil
			})
			if left != 0 {
				t.Errorf("%d links are not in the built site", left)
			}
		})
	}
}

// leads follows a link of a built page, as a browser would.
func leads(out, page, href string) bool {
	to, err := (&url.URL{Path: "/" + page}).Parse(href)
	if err != nil {
		return false
	}
	for _, name := range []string{to.Path, path.Join(to.Path, "index.html")} {
		if data, err := os.ReadFile(filepath.Join(out, name)); err == nil {
			return to.Fragment == "" || strings.Contains(string(data), `id="`+to.Fragment+`"`)
		}
	}
	return false
}
