package starter

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"sluice.example/sluice/rules"
)

// detectSite returns the name of the generator that builds the workspace, or "".
// It also returns a [links] table, if package rules cannot work out by itself how that site's links resolve.
func detectSite(fsys fs.FS) (generator, table string) {
	if name := rules.NewTree(fsys, rules.Links{}).Generator(); name != "" {
		return name, ""
	}
	for _, dir := range []string{".", "docs", "website", "site", "doc"} {
		if configs, _ := fs.Glob(fsys, path.Join(dir, "astro.config.*")); len(configs) > 0 {
			return "Astro", astroLinks(fsys, dir)
		}
	}
	return "", ""
}

// astroLinks takes each collection of the site in dir to be served under its own name, as is usual.
func astroLinks(fsys fs.FS, dir string) string {
	isFolder := func(name string) bool {
		info, err := fs.Stat(fsys, name)
		return err == nil && info.IsDir()
	}
	root := path.Join(dir, "src/pages")
	if !isFolder(root) {
		root = "."
	}
	table := fmt.Sprintf("# As in a site of Astro's.\n[links]\nroot = %q\n", root)
	var routes []string
	collections, _ := fs.ReadDir(fsys, path.Join(dir, "src/content"))
	for _, entry := range collections {
		if entry.IsDir() {
			routes = append(routes, fmt.Sprintf("%q = %q", "/"+entry.Name()+"/", path.Join(dir, "src/content", entry.Name())+"/"))
		}
	}
	if routes != nil {
		table += "routes = { " + strings.Join(routes, ", ") + " }\n"
	}
	if assets := path.Join(dir, "public"); isFolder(assets) {
		table += fmt.Sprintf("assets = [%q]\n", assets)
	}
	return table + "\n"
}
