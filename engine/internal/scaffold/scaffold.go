// Package scaffold starts and builds a module's project, in each language that has an SDK.
package scaffold

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"io"
	"io/fs"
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

// A Language is one way to write a module.
type Language struct {
	name string
	// source is the file that holds the checker, and test the command that tests it.
	source, test string
	// marker is a glob that only this language's projects match. It is empty for a script, which needs no build.
	marker string
	// sdk maps folders of the repository to those of a new project.
	sdk   map[string]string
	build func(context.Context, toolchain, string) error
}

func languages() []Language {
	return []Language{
		{"rust", "src/lib.rs", "cargo test", "Cargo.toml", map[string]string{"guests/rust": "sdk", "guests/rust/src": "sdk/src"}, buildRust},
		{"assemblyscript", "assembly/checker.ts", "npm install && npm test", "assembly/index.ts", map[string]string{"guests/assemblyscript": "sdk"}, buildAssemblyScript},
		{"go", "main.go", "go test", "*.go", map[string]string{"guests/sdk": "sdk/guests/sdk", "rules/api": "sdk/rules/api"}, buildGo},
		{name: "js", source: "MODULE_NAME.js"},
	}
}

// Find returns the language of a name.
func Find(name string) (Language, error) {
	var names []string
	for _, l := range languages() {
		names = append(names, l.name)
		if strings.EqualFold(l.name, name) || l.name == "js" && strings.EqualFold(name, "javascript") {
			return l, nil
		}
	}
	return Language{}, fmt.Errorf("there is no SDK for %q; %s", name, wording.DidYouMean(name, names))
}

// Detect returns the language of the project in a folder.
func Detect(dir string) (Language, error) {
	for _, l := range languages() {
		entries, _ := os.ReadDir(filepath.Join(dir, path.Dir(l.marker)))
		for _, entry := range entries {
			if ok, _ := path.Match(path.Base(l.marker), entry.Name()); ok {
				return l, nil
			}
		}
	}
	return Language{}, fmt.Errorf("%s has no .go file, Cargo.toml or assembly/index.ts; start a module with `sluice mod new NAME`", dir)
}

// New writes a project into a folder, whose name the module takes. It overwrites nothing.
func (l Language) New(dir string) error {
	name := filepath.Base(dir)
	if name == "std" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" || name[0] < 'a' {
		return fmt.Errorf("a module cannot be named %q; use lower-case letters, digits and hyphens, and not std", name)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is there already, and is not empty; choose another name", dir)
	}
	sources := sdkSources()
	template, err := templates.ReadFile("templates/" + l.name + ".txtar")
	if err != nil {
		return err
	}
	files := txtar.Parse(bytes.ReplaceAll(template, []byte("MODULE_NAME"), []byte(name))).Files
	if l.sdk == nil {
		files = append(files, txtar.File{Name: "sluice.d.ts", Data: declarations()})
	} else {
		files = append(files, txtar.File{Name: "sdk/LICENSE", Data: sources["guests/LICENSE"]})
	}
	for source, data := range sources {
		if folder, ok := l.sdk[path.Dir(source)]; ok {
			files = append(files, txtar.File{Name: path.Join(folder, path.Base(source)), Data: data})
		}
	}
	for _, file := range files {
		target := filepath.Join(dir, file.Name)
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(target, file.Data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// Guide tells the user of a new project in a folder what to do next.
func (l Language) Guide(dir string) string {
	steps := []string{"cd " + dir, "sluice mod test ."}
	if l.build != nil {
		steps = slices.Insert(steps, 1, l.test, "sluice mod build .")
	}
	return fmt.Sprintf("The checker is in %s. Next:\n  %s", strings.ReplaceAll(l.source, "MODULE_NAME", filepath.Base(dir)), strings.Join(steps, "\n  "))
}

// Build compiles the project in dir to the file output. The tools' own messages go to log.
func (l Language) Build(ctx context.Context, dir, output string, log io.Writer) error {
	return l.build(ctx, toolchain{dir, log}, output)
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
