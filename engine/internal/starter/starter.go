// Package starter writes a first project, and recognises the site that it is for.
package starter

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/wording"
)

//go:embed templates
var templates embed.FS

// Kinds lists the projects that there are.
func Kinds() []string { return []string{"rules", "docs", "review"} }

// Write starts a project in a folder, and returns lines for the user. It overwrites nothing.
func Write(dir, kind string) (lines []string, err error) {
	kind = strings.ToLower(kind)
	if !slices.Contains(Kinds(), kind) {
		return nil, fmt.Errorf("there is no kind of project %q; %s", kind, wording.DidYouMean(kind, Kinds()))
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if _, err := root.Lstat(config.FileName); err == nil {
		return nil, errors.New(config.FileName + " is there already, and is left as it is; edit it, or start in another folder")
	}
	data, _ := templates.ReadFile("templates/" + kind + ".txtar") // Each kind has one.
	archive := txtar.Parse(data)
	generator, links := detectSite(root.FS())
	if generator != "" {
		lines = append(lines, fmt.Sprintf("%s builds this site, so links are resolved as it serves them", generator))
	}
	documents, _ := rules.NewTree(root.FS(), rules.Links{}).Find(".") // What cannot be listed is for `check` to report.
	for _, file := range archive.Files {
		if kind == "rules" && file.Name != config.FileName && len(documents) > 0 {
			continue // The sample is only for a folder with nothing to check.
		}
		err := create(root, file.Name, bytes.Replace(file.Data, []byte("LINKS\n"), []byte(links), 1))
		switch {
		case errors.Is(err, fs.ErrExist):
			lines = append(lines, "Kept your "+file.Name)
		case err != nil:
			return lines, fmt.Errorf("%w; check the folder's permissions", err)
		default:
			lines = append(lines, "Wrote "+file.Name)
		}
	}
	return append(lines, strings.TrimSpace(string(archive.Comment))), nil
}

func create(root *os.Root, name string, data []byte) error {
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		// The cause is not wrapped, since ErrExist would be taken to mean that the user has this file.
		return fmt.Errorf("cannot make the folder %s: %s", path.Dir(name), err.Error())
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
