package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Whichever key names a private file, and however it is spelt, its text reaches no request, report or terminal.
// The modules here quote what they are given, so a leak to one would show too.
func TestPrivateTextGoesNowhere(t *testing.T) {
	const marker = "zebra4471"
	const sentence = "TODO: the key is " + marker + " and it costs $9 a day for us all."
	const secret = "---\nkey: " + marker + "\n---\n# The " + marker + " plan\n\n" +
		sentence + " [" + marker + "](" + marker + ".md)\n\n" + sentence + "\n"
	paths := []string{
		"secrets/plan.md", "./secrets/../secrets/plan.md", `secrets\plan.md`, "secrets", "**/*.md",
		"s*/*", ".env", ".e*", "alias.md", "door/plan.md", "Secrets/b.md",
	}
	checks := []string{
		`"no-placeholders"`, `"no-broken-links"`, `{ wasm = "std/repetition" }`, `{ wasm = "std/grounded" }`,
		`{ ask = "Is it polite?" }`, `"supported"`,
		`{ use = "no-placeholders", files = ['PATH'] }`, `{ wasm = "std/repetition", files = ['PATH'] }`,
		`{ ask = "Is it polite?", files = ['PATH'] }`,
		`{ wasm = "std/grounded", context = ['PATH'] }`, `{ use = "supported", context = ['PATH'] }`,
		`{ ask = "Is it true?", context = ['PATH'] }`,
		`{ expr = 'doc("PATH").raw == ""' }`, `{ expr = 'words < 0', message = '{doc("PATH").raw}' }`,
		`{ expr = 'meta.key == 1', files = ['PATH'] }`,
	}
	const writing = `task = "Write.", outputs = ["g.md"]`
	stages := []string{
		writing, writing + `, references = ['PATH']`, writing + `, template = 'PATH'`, writing + `, template = "linked.md"`,
		writing + `, skills = ["linked"]`, writing + `, mode = "tools"`,
		`task = "Write.", outputs = ["o/{ITEM_NAME}.md"], for_each = 'PATH', references = ["{ITEM}"]`,
		`task = "Write.", outputs = ["o/{ITEM_NAME}.md"], for_each = ['PATH'], references = ["{ITEM}"]`,
		`task = "Write.", outputs = ['PATH']`, `references = ['PATH']`, `outputs = ['PATH']`, `outputs = ['PATH'], human = true`,
	}
	// The journal keeps the paths that a gate looked for, such as a link's target, to tell when its verdict is stale.
	lookedFor := regexp.MustCompile(`"kind [^"]*":"absent"`)
	root, cache, requests := t.TempDir(), t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		path, check := rapid.SampledFrom(paths).Draw(t, "path"), rapid.SampledFrom(checks).Draw(t, "check")
		key := rapid.SampledFrom([]string{"checks", "observe"}).Draw(t, "key")
		settings := fmt.Sprintf("model.name = 'able'\nrules.r = %s\nstages = [{ name = 's', attempts = 2, %s = ['r'], %s }]\n",
			check, key, rapid.SampledFrom(stages).Draw(t, "stage"))
		dir, _ := os.MkdirTemp(root, "")
		for name, text := range map[string]string{
			"sluice.toml": strings.ReplaceAll(settings, "PATH", path), "secrets/plan.md": secret, "Secrets/b.md": secret, ".env": secret,
			"linked.md": "## Plan\n\n[source](<" + path + ">)\n", "skills/linked/README": "", "g.md": "See [it](secrets/plan.md#the-zebra-plan).\n",
		} {
			_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777)
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		for link, target := range map[string]string{"alias.md": "secrets/plan.md", "door": "secrets", "skills/linked/SKILL.md": "../../.env"} {
			_ = os.Symlink(target, filepath.Join(dir, link)) // Without links, those paths are only missing.
		}
		quoted, _ := json.Marshal(path)
		model := newScriptedOllama(filepath.Join(dir, ".calls"),
			"\nIt costs $9. See [it](secrets/plan.md#the-zebra-plan), and [that](secrets/plam.md).")
		if strings.Contains(settings, `"tools"`) {
			model.replies = []string{
				fmt.Sprintf(" calls\nread_file {\"path\":%s}\nsearch_text {\"pattern\":\"key\",\"path\":%[1]s}\n"+
					"search_text {\"pattern\":\"key\"}\nedit_file {\"path\":%[1]s,\"old\":\"plan\",\"new\":\"x\"}\ncomplete_stage", quoted),
			}
		}
		_ = os.Mkdir(model.dir, 0o777)
		server := httptest.NewServer(model.handler())
		defer server.Close()

		seen := map[string][]byte{}
		for _, line := range []string{"run --dry-run", "run", "report --format html",
			rapid.SampledFrom([]string{"check", "check --format html", "fix --diff", "facts .", "status"}).Draw(t, "command")} {
			cmd := exec.Command("sluice", strings.Fields(line)...)
			cmd.Dir, cmd.Env = dir, append(os.Environ(), "OLLAMA_HOST="+server.URL, "XDG_CACHE_HOME="+cache, "XDG_CONFIG_HOME="+cache)
			seen[line], _ = cmd.CombinedOutput()
			if bytes.Contains(seen[line], []byte("panic")) {
				t.Fatalf("%s printed %s", line, seen[line])
			}
		}
		for _, glob := range []string{".calls/*", ".sluice/report/*", ".sluice/journal.jsonl"} {
			names, _ := filepath.Glob(filepath.Join(dir, glob))
			for _, name := range names {
				seen[name], _ = os.ReadFile(name)
			}
		}
		requests += len(model.calls)
		for where, data := range seen {
			if bytes.Contains(lookedFor.ReplaceAll(data, nil), []byte(marker)) {
				t.Fatalf("%s has the marker:\n%s", where, data)
			}
		}
	})
	if requests == 0 {
		t.Error("no run got as far as a model")
	}
}
