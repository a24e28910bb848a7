// Package scaffold starts and builds a module's project, in each language that has an SDK.
package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"sluice.example/sluice/guests"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

//go:embed templates
var templates embed.FS

// A language is one way to write a module.
type language struct {
	// source is the file that holds the checker, and test is the command that tests it.
	source, test string
	// sdk maps folders of the repository to folders of a new project. It is nil for a script, which needs no build.
	sdk map[string]string
}

var languages = map[string]language{
	"rust":           {"src/lib.rs", "cargo test", map[string]string{"guests/rust": "sdk", "guests/rust/src": "sdk/src"}},
	"assemblyscript": {"assembly/checker.ts", "npm install && npm test", map[string]string{"guests/assemblyscript": "sdk"}},
	"go":             {"main.go", "go test", map[string]string{"guests/sdk": "sdk/guests/sdk", "rules/api": "sdk/rules/api"}},
	"js":             {source: "MODULE_NAME.js"},
}

// New writes a project in a language into a folder, whose name the module takes. It overwrites nothing.
// It returns what the user should do next, in which the folder is called shown.
func New(lang, dir, shown string) (guide string, _ error) {
	key := strings.Replace(strings.ToLower(lang), "javascript", "js", 1)
	l, ok := languages[key]
	if !ok {
		return "", fmt.Errorf("there is no SDK for %q; %s", lang, wording.DidYouMean(lang, slices.Sorted(maps.Keys(languages))))
	}
	name := filepath.Base(dir)
	if name == "std" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" || name[0] < 'a' {
		return "", fmt.Errorf("a module cannot be named %q; use lower-case letters, digits and hyphens, and not std", name)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return "", fmt.Errorf("%s is there already, and is not empty; choose another name", dir)
	}
	template, _ := templates.ReadFile("templates/" + key + ".txtar") // Each language has one.
	files := txtar.Parse(bytes.ReplaceAll(template, []byte("MODULE_NAME"), []byte(name))).Files
	sources, steps := sdkSources(), []string{"cd " + shown, "sluice mod test ."}
	if l.sdk == nil {
		files = append(files, txtar.File{Name: "sluice.d.ts", Data: declarations()})
	} else {
		files = append(files, txtar.File{Name: "sdk/LICENSE", Data: sources["guests/LICENSE"]})
		steps = slices.Insert(steps, 1, l.test, "sluice mod build .")
	}
	for source, data := range sources {
		if folder, ok := l.sdk[path.Dir(source)]; ok {
			files = append(files, txtar.File{Name: path.Join(folder, path.Base(source)), Data: data})
		}
	}
	for _, file := range files {
		target := filepath.Join(dir, file.Name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(target), 0o777), os.WriteFile(target, file.Data, 0o666)); err != nil {
			return "", err
		}
	}
	return "The checker is in " + strings.ReplaceAll(l.source, "MODULE_NAME", name) + ". Next:\n  " + strings.Join(steps, "\n  "), nil
}

// sdkSources returns the files of the SDKs, by path in the repository.
func sdkSources() map[string][]byte {
	sources := map[string][]byte{}
	for folder, files := range map[string]embed.FS{"guests": guests.Source, "rules/api": api.Source} {
		_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, _ error) error { // An embedded file can always be read.
			if !entry.IsDir() {
				sources[path.Join(folder, name)], _ = files.ReadFile(name)
			}
			return nil
		})
	}
	return sources
}
