package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// arrows lists what each package may import, beside rules/api and rules/suggest.
// A package's internal folders count as the package.
var arrows = map[string]string{
	"rules/api":        "",
	"rules/suggest":    "",
	"rules/dataformat": "",
	"rules/figure":     "",
	"rules/prose":      "",
	"rules/pattern":    "rules/prose",
	"rules/facts":      "rules/dataformat rules/prose",
	"rules/textrule":   "rules/facts rules/pattern rules/prose",
	"rules/exprrule":   "rules/dataformat rules/facts rules/pattern rules/textrule",
	"guests":           "",
	"rules":            "rules/dataformat rules/facts rules/exprrule rules/prose",
	"rules/command":    "",
	"wasmhost":         "wazero",
	"wasmhost/store":   "",
	"guests/sdk":       "",
	"guests/std":       "guests/sdk rules/dataformat rules/figure rules/wording",
	"engine/workspace": "",
	"engine/source":    "rules rules/facts rules/wording wazero",
	"engine/journal":   "engine/workspace rules rules/facts",
	"engine/report":    "engine/journal rules/wording engine/workspace rules rules/facts",
	"engine/workflow":  "engine/workspace rules rules/dataformat rules/facts rules/exprrule rules/grounding",
	"engine/config":    "engine/address engine/workflow engine/workspace rules rules/facts",
	"engine/baseline":  "rules rules/facts",
	"engine/address":   "",
	"engine/cache":     "",
	"engine":           "engine/chat engine/journal engine/workflow engine/workspace rules rules/dataformat rules/facts rules/exprrule rules/figure rules/wording rules/grounding",
	"engine/chat":      "",
	"engine/caller":    "engine/chat engine/journal",
	"engine/drive":     "engine engine/caller engine/chat engine/journal engine/workflow",
	"engine/modules":   "engine/config rules rules/facts rules/grounding wasmhost wasmhost/store",
	"engine/project":   "engine engine/agent engine/ask engine/repair engine/baseline engine/cache engine/chat engine/config engine/fix engine/journal engine/backend engine/report engine/source engine/workflow engine/workspace engine/modules rules rules/command rules/facts",
	"engine/prompt":    "engine/chat",
	"rules/wording":    "rules/figure",
	"rules/grounding":  "rules/facts rules/figure rules/wording",
	"engine/repair":    "engine/chat engine/prompt rules rules/dataformat rules/facts rules/figure rules/grounding rules/wording",
	"engine/claim":     "engine/chat engine/prompt rules/wording rules rules/facts rules/figure rules/grounding",
	"engine/draft":     "engine engine/chat engine/claim engine/prompt engine/repair rules/wording engine/journal engine/workflow rules rules/facts rules/exprrule rules/figure rules/grounding",
	"engine/agent":     "engine engine/caller engine/drive engine/chat engine/claim engine/prompt engine/repair rules/wording engine/draft engine/journal engine/workflow rules rules/facts rules/grounding",
	"engine/ask":       "engine/chat engine/claim engine/prompt rules/wording rules rules/facts rules/grounding",
	"engine/fix":       "engine/repair rules rules/facts",
	"engine/mcp":       "engine engine/agent engine/drive engine/journal engine/workflow",
	"engine/backend":   "engine/address engine/chat engine/prompt ollama",
}

func TestImportsFollowTheArchitecture(t *testing.T) {
	const module = "sluice.example/sluice/"
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	name := func(path string) string {
		for _, library := range []string{"tetratelabs/wazero", "ollama/ollama"} {
			if strings.Contains(path, library) {
				return strings.Split(library, "/")[1]
			}
		}
		own, ok := strings.CutPrefix(strings.NewReplacer("engine/internal/", "engine/", "rules/internal/site", "rules", "rules/internal/", "rules/").Replace(path), module)
		if own, _, _ = strings.Cut(own, "/internal/"); ok {
			return own
		}
		return ""
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from := name(paths[0])
		allowed, known := arrows[from]
		if strings.HasPrefix(from, "cmd/") || strings.HasPrefix(from, "examples/") || strings.HasPrefix(from, "guests/conformance") {
			continue
		} else if !known {
			t.Errorf("%s is not in the architecture", from)
		}
		for _, path := range paths[1:] {
			if to := name(path); !slices.Contains(append(strings.Fields(allowed), "", from, "rules/api", "rules/suggest"), to) {
				t.Errorf("%s may not import %s", from, to)
			}
			if from == "rules/api" && strings.Contains(path, ".") {
				t.Errorf("rules/api may import only the standard library, not %s", path)
			}
		}
	}
}
