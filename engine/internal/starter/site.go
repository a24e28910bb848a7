package starter

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"sluice.example/sluice/rules"
)

// A site is a generator's tree. Links is set only if package rules cannot work out by itself how its links resolve.
type site struct {
	name string
	rules.Links
}

// A survey looks at one folder of the workspace.
type survey struct {
	fsys fs.FS
	dir  string
}

// recognise looks in the workspace, and then in the folders where a repository usually keeps its site.
func recognise(fsys fs.FS) site {
	if name := rules.NewTree(fsys, rules.Links{}).Generator(); name != "" {
		return site{name: name}
	}
	for _, dir := range []string{".", "docs", "website", "site", "doc"} {
		if configs, _ := fs.Glob(fsys, path.Join(dir, "astro.config.*")); len(configs) > 0 {
			return site{"Astro", survey{fsys, dir}.astro()}
		}
	}
	return site{}
}

// astro takes each collection to be served under its own name, as is usual.
func (s survey) astro() rules.Links {
	var collections []string
	for _, name := range s.subfolders("src/content") {
		collections = append(collections, "src/content/"+name)
	}
	return rules.Links{Root: cmp.Or(s.folder("src/pages"), "."), Assets: s.folders("public"), Routes: s.routes(collections...)}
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
	if s.Root == "" {
		return ""
	}
	table := fmt.Sprintf("# As in a site of %s's.\n[links]\nroot = %q\n", s.name, s.Root)
	var routes []string
	for _, prefix := range slices.Sorted(maps.Keys(s.Routes)) {
		routes = append(routes, fmt.Sprintf("%q = %q", prefix, s.Routes[prefix]))
	}
	if routes != nil {
		table += "routes = { " + strings.Join(routes, ", ") + " }\n"
	}
	return table + list("assets", s.Assets) + "\n"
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
