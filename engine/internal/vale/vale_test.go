package vale

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/BurntSushi/toml"

	"sluice.example/sluice/engine/internal/config"
)

func folderWith(t *testing.T, texts map[string]string) string {
	files, dir := fstest.MapFS{}, t.TempDir()
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestARuleIsConvertedOrExplained(t *testing.T) {
	for definition, want := range map[string]string{
		"extends: existence\nignorecase: true\ntokens: [a, b]":                      `avoid(["a", "b"])`,
		"extends: existence\nscope: heading\ntokens: a":                             `avoid(["a"], headings, {match_case: true})`,
		"extends: substitution\naction: {name: replace}\nswap: {a: b}":              `prefer({"a": "b"}, {match_case: true})`,
		"extends: substitution\nswap: {a: b|c}":                                     `prefer({"a": ["b", "c"]}, {match_case: true})`,
		"extends: occurrence\nscope: raw\nignorecase: true\ntoken: a\nmax: 2":       `len(found("a", raw, {whole_words: false})) <= 2`,
		"extends: consistency\nignorecase: true\neither: {a: b}":                    `consistent([["a", "b"]])`,
		"extends: capitalization\nscope: heading.h1\nmatch: $lower":                 `capitalized("lower", filter(headings, .level in [1]))`,
		"extends: House.Base\ntokens+: [c]\ntokens-: [a]":                           `avoid(["b", "c"])`,
		"extends: existence\nignorecase: true\ntokens: [a]\naction: {name: remove}": "carried over without its action remove",
		"extends: existence":                              "left out: it has no patterns",
		"extends: existence\nscope: comment\ntokens: [a]": "left out: its scope comment has no counterpart",
		"extends: sequence":                               "left out: a sequence rule needs parts of speech",
		"extends: House.Rule":                             "left out",
		"tokens: [":                                       "left out: yaml",
	} {
		dir := folderWith(t, map[string]string{
			"House/Base.yml": "extends: existence\nignorecase: true\ntokens: [a, b]", "House/Rule.yml": definition,
		})
		style, err := Import(filepath.Join(dir, "House"), nil)
		if err != nil {
			t.Fatal(err)
		}
		if rule := style.Rules[1]; rule.Expr != want && !strings.Contains(rule.note(), want) {
			t.Errorf("%q: got %s (%s), want %s", definition, rule.Expr, rule.note(), want)
		}
		if pack, err := config.ParsePack("pack.toml", style.TOML("house")); len(pack.Rules) != style.Carried() {
			t.Errorf("%q: the pack has %d rules: %v", definition, len(pack.Rules), err)
		}
	}
}

func TestSectionsGiveEachRuleItsFilesAndLevel(t *testing.T) {
	const rule = "extends: existence\ntokens: [a]\nlevel: "
	setup, err := ImportSetup(filepath.Join(folderWith(t, map[string]string{
		"styles/H/A.yml": rule + "warning", "styles/H/B.yml": rule + "suggestion", "styles/H/C.yml": rule + "error",
		".vale.ini": "MinAlertLevel = warning\n[formats]\nmdx = md\n" +
			"[*.md]\nBasedOnStyles = H\nH.A = error\nH.C = NO\n[old/*.{md,txt}]\nH.A = NO\n",
	}), ".vale.ini"))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, r := range setup.Styles[0].Rules {
		got = append(got, fmt.Sprintln(r.Name, r.Severity, r.Files, r.Exclude))
	}
	want := []string{"A error [**/*.md **/*.mdx] [old/**/*.{md,txt} old/**/*.mdx styles]\n", "B off [**/*.md **/*.mdx] [styles]\n"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARuleReadsEveryFileThatValeGivesIt(t *testing.T) {
	for sections, want := range map[string]string{
		"[old/*.md] H.A=NO [docs/*.md] BasedOnStyles=H":                   "[docs/**/*.md] [old/**/*.md styles] 0",
		"[*.md] H.A=NO [docs/*.md] BasedOnStyles=H [new/*.md] H.A=YES":    "[new/**/*.md] [styles] 0",
		"[a/*.md] H.A=NO [*.md] BasedOnStyles=H [a/k/*.md] H.A=YES":       "[**/*.md a/k/**/*.md] [styles] 1",
		"[a/*.md] H.A=YES [*.md] BasedOnStyles=H [c/*.md] BasedOnStyles=": "[a/**/*.md **/*.md] [c/**/*.md styles] 0",
		"[a/*.md] H.A=YES [*.md] BasedOnStyles=":                          "[a/**/*.md] [styles] 0",
	} {
		setup, err := ImportSetup(filepath.Join(folderWith(t, map[string]string{
			"styles/H/A.yml": "extends: existence\ntokens: [a]", ".vale.ini": strings.ReplaceAll(sections, " ", "\n"),
		}), ".vale.ini"))
		if err != nil || len(setup.Styles) != 1 {
			t.Fatal(sections, setup, err)
		}
		if r := setup.Styles[0].Rules[0]; fmt.Sprint(r.Files, r.Exclude, len(r.Lost)) != want {
			t.Error(sections, r.Files, r.Exclude, r.Lost)
		}
	}
}

func TestAnyTextSurvivesThePack(t *testing.T) {
	pieces, random := strings.Split("a|茶|'|''|\"|\\|\n|\r|\t|\x00|\x7f| |#", "|"), rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		text := ""
		for range random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		var read struct{ Text string }
		if _, err := toml.Decode("text = "+tomlText(text), &read); err != nil || read.Text != text {
			t.Fatalf("%q was written as %s, and read as %q, %v", text, tomlText(text), read.Text, err)
		}
	}
}
