package main

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "sluice.example/sluice/"

// layers has the packages' names, from the bottom up. A package may import only those of a lower layer.
var layers = []string{
	"api guests",
	"wording prose sdk worker",
	"dataformat",
	"facts pattern wasmhost",
	"site textrule",
	"exprrule",
	"rules",
	"address cache chat command failure grounding source workspace baseline",
	"journal prompt store workflow",
	"backend caller claim config repair report gate",
	"ask fix modules withhold",
	"session",
	"draft drive",
	"toolloop",
	"agent",
	"mcp",
	"project",
	"lsp scaffold starter terminal vale",
	"doctor",
	"cli",
}

// imports maps each package that is no program to the packages that it imports.
func imports(t *testing.T, field string) map[string][]string {
	format := `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}} {{join .` + field + ` " "}}{{end}}`
	out, err := exec.Command("go", "list", "-f", format, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	found := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		found[strings.TrimPrefix(paths[0], module)] = paths[1:]
	}
	return found
}

func TestImportsGoDownTheLayers(t *testing.T) {
	layerOf := func(pkg string) int {
		return slices.IndexFunc(layers, func(layer string) bool { return slices.Contains(strings.Fields(layer), path.Base(pkg)) })
	}
	for from, paths := range imports(t, "Imports") {
		if layerOf(from) < 0 {
			t.Errorf("%s has no layer", from)
		}
		for _, to := range paths {
			if strings.HasPrefix(to, module) && layerOf(to) >= layerOf(from) {
				t.Errorf("%s may not import %s", from, to)
			}
		}
	}
}

func TestTheLibrariesLinkOnlyWhatTheyNeed(t *testing.T) {
	linked := imports(t, "Deps")
	for _, pkg := range linked["rules"] {
		if strings.Contains(pkg, "wazero") || strings.Contains(pkg, "ollama") {
			t.Errorf("rules links %s", pkg)
		}
	}
	for _, pkg := range linked["guests/sdk"] {
		if host, _, _ := strings.Cut(pkg, "/"); strings.Contains(host, ".") && pkg != module+"rules/api" {
			t.Errorf("`mod new` copies only the SDK and rules/api, and they link %s", pkg)
		}
	}
}

func TestOnlyTheseTenPackagesArePublic(t *testing.T) {
	want := strings.Fields(`engine/cli engine/project guests guests/sdk
		rules rules/api rules/dataformat rules/facts rules/wording wasmhost`)
	for pkg := range imports(t, "Imports") {
		if !strings.Contains(pkg, "/internal/") && !slices.Contains(want, pkg) {
			t.Errorf("%s can be imported from outside", pkg)
		}
	}
}
