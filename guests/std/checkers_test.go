package main

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sluice.example/sluice/guests/sdk"
)

func init() {
	_ = flag.Set("rapid.checks", "2000")
	_ = flag.Set("rapid.nofailfile", "true")
}

const houseTerms = `{"prefer":{"utilise":"use","in order to":"to","github":"GitHub","node":"Node.js","登陆":"登录","very":""},
	"avoid":["simply"],"allow":["登陆舰"]}`

func TestTerms(t *testing.T) {
	trials := []trial{
		{name: "right wording", text: "Use GitHub and Node.js on github.com, not `utilise` or [x](utilise). Every 登陆舰 utilises it."},
		{
			name: "case follows the text", text: "# Utilise it\n\nWe UTILISE Github.",
			want: []string{`1:3 write "Use"`, `3:4 write "USE"`, `3:12 write "GitHub"`},
		},
		{name: "across lines", text: "Go in order\nto 登\n陆, in order\n\nto win.", want: []string{`1:4 write "to"`, `2:4 write "登录"`}},
		{name: "Chinese", text: "| 操作 |\n|---|\n| 请先登陆node |", want: []string{"3:5 登录", "3:7 Node.js"}},
		{name: "no replacement", text: "It is **simply** very good.", want: []string{"1:9 another way", "1:18 Remove it"}},
	}
	for i := range trials {
		trials[i].args = houseTerms
	}
	try(t, terms, trials)
	try(t, terms, []trial{{name: "match case", text: "IT is it.", args: `{"avoid":["IT"],"match_case":true}`, want: []string{"1:1 IT"}}})
}

func TestReadability(t *testing.T) {
	try(t, readability, []trial{
		{name: "plain", text: strings.Repeat("The cat sat on the mat. ", 20) + "\n\n" + strings.Repeat("水开了，就可以泡茶。", 20)},
		{name: "a long sentence", text: "Hi. We " + strings.Repeat("go and ", 25) + "stop.", want: []string{"1:5 52 words"}},
		{name: "a long Chinese sentence", text: strings.Repeat("水开了就泡茶，", 17) + "。", want: []string{"1:1 102 characters, past 100"}},
		{name: "no pause", text: strings.Repeat("水开了就泡茶", 9) + "。", want: []string{"1:1 54 characters with no punctuation"}},
		{name: "a long paragraph", text: strings.Repeat("The cat sat. ", 70), want: []string{"1:1 210 words"}},
		{
			name: "hard words",
			text: strings.Repeat("Organisational interoperability necessitates the considerable administrative coordination.\n\n", 17),
			want: []string{"1:1 reading grade"},
		},
		{
			name: "not English",
			text: strings.Repeat("Organisatorische Interoperabilität erfordert erhebliche administrative Zusammenarbeit.\n\n", 17),
		},
		{name: "own limit", text: "The cat sat down.", args: `{"max_sentence_words":3}`, want: []string{"1:1 4 words"}},
	})
	for word, want := range map[string]int{"the": 1, "make": 1, "table": 2, "walked": 1, "wanted": 2, "boxes": 2, "makes": 1, "coffee": 2} {
		if got := syllablesOf(word); got != want {
			t.Errorf("%s has %d syllables, want %d", word, got, want)
		}
	}
}

func TestCodeSyntax(t *testing.T) {
	fence := func(language, code string) string { return "```" + language + "\n" + code + "\n```\n" }
	try(t, codeSyntax, []trial{
		{name: "valid", text: fence("json", `{"名":1}`) + fence("yml", "a: 1\n---\nb: 2") + fence("toml", "[a]\nb = 1") +
			fence("jsonc", "// hi") + fence("text", "{")},
		{name: "Go at any level", text: fence("go", "package a") + fence("go", "import \"fmt\"\nfunc f() {}") + fence("go", "x := f() // set")},
		{name: "an excerpt", text: fence("json", "{\n  \"a\": 1,\n  ...\n}") + fence("go", "func f() {\n\t...\n}") +
			fence("toml", "{{#include a.toml}}")},
		{name: "no excerpts", text: fence("json", "{\n  ...\n}"), args: `{"excerpts":false}`, want: []string{"3:3 invalid JSON"}},
		{name: "a fault in an excerpt", text: fence("json", "{\n  ...\n  \"a\" 1\n}"), want: []string{"4:7 invalid JSON"}},
		{name: "JSON", text: "Hi.\n\n" + fence("JSON", "{\n\"名\": 1,}"), want: []string{"5:8 invalid JSON"}},
		{name: "YAML", text: fence("yaml", "a: 1\nb: c: d"), want: []string{"3:1 invalid YAML"}},
		{name: "TOML", text: fence("toml", "a = 1\na = 2"), want: []string{"3:1 invalid TOML"}},
		{name: "Go", text: fence("go", "x := 1\nif x > {\n}"), want: []string{"3:8 invalid Go"}},
		{name: "one language", text: fence("go", "{") + fence("json", "1"), args: `{"languages":["json"]}`},
	})
}

func TestJSONSchema(t *testing.T) {
	const args = `{"schema":{"type":"object","required":["title"],"additionalProperties":false,
		"$defs":{"person":{"required":["name"],"properties":{"age":{"minimum":0}}}},
		"properties":{"title":{"type":"string"},"authors":{"items":{"$ref":"#/$defs/person"}}}}}`
	try(t, jsonSchema, []trial{
		{name: "fits", args: args, text: "---\ntitle: 茶\n---\nHi: there: you"},
		{name: "no front matter", args: args, text: "Hi", want: []string{`0:0 meta: the key "title" is missing`}},
		{name: "every fault", args: args, text: "---\ntitle: 3\nauthors:\n  - name: A\n  - age: -1\ntitel: x\n---\n", want: []string{
			"2:0 meta.title: type", `5:0 meta.authors.1: the key "name"`, "5:0 meta.authors.1.age: minimum",
			"6:0 meta.titel: the schema has no such key",
		}},
		{name: "JSON", args: args, path: "a.json", text: "{\n\t\"authors\": [],\n\t\"title\": null\n}", want: []string{"3:0 data.title"}},
		{name: "TOML", args: args, path: "a.toml", text: "authors = []\ntitle = 1", want: []string{"2:0 data.title"}},
		{
			name: "a price", args: `{"schema":{"$schema":"http://json-schema.org/draft-07/schema","items":{"multipleOf":0.01}}}`,
			path: "a.json", text: "[19.99,\n19.995]", want: []string{"2:0 data.1: 19.995 is not a multiple of 0.01"},
		},
		{
			name: "dates", args: `{"schema":{"items":{"format":"date"}}}`, path: "a.json",
			text: `["2024-02-29", "2000-02-29", "2023-12-31", null, "2023-02-29", "1900-02-29", "2023-04-31", "Monday"]`,
			want: []string{`1:0 data.4: "2023-02-29" is not a date`, "1:0 data.5", "1:0 data.6", "1:0 data.7"},
		},
		{
			name: "dates in front matter", text: "---\nday: 2024-12-24\nat: 2024-12-24T09:30:00Z\nto: a@b.org.\nformat: x\n---\n",
			args: `{"schema":{"properties":{"day":{"format":"date"},"at":{"format":"date-time"},"to":{"format":"email"},"format":{}}}}`,
			want: []string{`4:0 meta.to: "a@b.org." is not an email address`},
		},
		{
			name: "a fault of the whole", args: `{"schema":{"oneOf":[{"required":["a"]},{"required":["b"]}]}}`,
			path: "a.json", text: "{}", want: []string{"0:0 oneOf"},
		},
	})
	for _, args := range []string{
		"", `{"schema":{"$ref":"https://example.com/s"}}`, `{"schema":{"type":7}}`,
		`{"schema":{"$schema":"http://json-schema.org/draft-04/schema#"}}`,
	} {
		if findings, err := jsonSchema.Check(trial{text: "Hi", args: args}.pass(t, nil)); err == nil {
			t.Errorf("%s gave %+v, want an error", args, findings)
		}
	}
}

func TestTools(t *testing.T) {
	const text = "# Tea\r\n\r\nHot.\r\n\r\n## Brewing 泡茶\r\n\r\nWait `2m`.\r\n\r\n## End\r\n"
	for _, c := range []struct {
		tool       sdk.Tool
		args, want string
	}{
		{countWords, "", "doc.md has 7 words.\n# Tea (line 1, 6 words)\n## Brewing 泡茶 (line 5, 1 words)\n## End (line 9, 0 words)"},
		{extractSections, `{"title":"brewing"}`, "## Brewing 泡茶\n\nWait `2m`."},
		{extractSections, `{"title":"## End"}`, "## End"},
		{extractSections, `{"title":"Milk"}`, ""},
	} {
		if got, err := c.tool.Run(trial{text: text, args: c.args}.pass(t, c.tool.Facts)); got != c.want || (err == nil) == (c.want == "") {
			t.Errorf("%s %s: got %q, %v", c.tool.Name, c.args, got, err)
		}
	}
}

// What a finding calls Actual must stand at its place, since a replacement is applied there.
func TestFindingsStandWhereTheySay(t *testing.T) {
	pieces := strings.Split("utilise|in order|to|登陆|İ|\n|\r\n|\n\n| |\t|# |- |> |`|```|\"|“|”|"+
		"**|$|19|1,000|.|-|--x|a_b|三|倍|v2|[|](u)|\\|&amp;|<b>|…", "|")
	rapid.Check(t, func(r *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(r, "pieces"), "")
		findings, err := terms.Check(trial{text: text, args: houseTerms}.pass(t, terms.Facts))
		if err != nil {
			r.Fatal(err)
		}
		p := newPage(text)
		for _, f := range findings {
			if !strings.HasPrefix(p.raw[p.offsetOf(f.Line, f.Column):], f.Actual) {
				r.Fatalf("%+v", f)
			}
		}
	})
}
