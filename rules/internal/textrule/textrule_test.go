package textrule

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/internal/pattern"
)

type table = map[string]any

type failer interface{ Fatal(...any) }

func run(t failer, f *Function, first, options any, source string, scope func(*api.Document) any) []api.Finding {
	rule, err := f.Compile(first, options, new(pattern.Index), 0)
	if err != nil {
		t.Fatal(err)
	}
	doc, err := facts.Parse("a.md", []byte(source), api.FactNames())
	if err != nil {
		t.Fatal(err)
	}
	page, err := NewPage(doc)
	if err != nil {
		t.Fatal(err)
	}
	findings, err := rule.Run(context.Background(), page, scope(doc))
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

func allProse(*api.Document) any { return nil }

// marked returns the source with each finding as [text], [text→replacement], or [text→unsafe replacement?].
func marked(source string, findings []api.Finding) string {
	cursor := facts.NewCursor(source)
	for _, f := range slices.Backward(findings) {
		start, end, note := cursor.Offset(f.Line, f.Column), cursor.Offset(f.EndLine, f.EndColumn), ""
		if f.Replacement != nil {
			note = "→" + *f.Replacement
		}
		if f.Unsafe {
			note += "?"
		}
		source = source[:start] + "[" + source[start:end] + note + "]" + source[end:]
	}
	return source
}

var marks = regexp.MustCompile(`\[|(?:→[^\]]*)?\]`)

func TestFindings(t *testing.T) {
	use := table{"utilize": "use"}
	for _, c := range []struct {
		function       *Function
		first, options any
		want           string
	}{
		{Avoid, "in order to", nil, "[In order\nto], [in **order** to], [in\u00a0order  to], `in order to`"},
		{Avoid, "master", table{"except": "master's degree"}, "A [master], and a master's degree"},
		{Avoid, "cat", table{"whole_words": false, "match_case": true}, "Cat [cat]alogue"},
		{Avoid, "[A-Z]{3}", table{"match_case": true, "defined_by": `\((\w+)\)`}, "[WAL]\n\nWAL is a log (WAL)\n\nWAL [PDF]"},
		{Avoid, []any{}, nil, "Anything"},
		{Prefer, use, nil, `[Utilize→Use] it, [utilize→use] "[utilize→use?]" and [Utilize→Use?] it.`},
		{Prefer, use, nil, "DO NOT [UTILIZE→USE] IT"},
		{Prefer, use, table{"unsafe": true}, "We [utilize→use?] it, and [uti**lize]** it"},
		{Prefer, table{"apple": "pear"}, nil, "the [apple→pear], an [apple]"},
		{Prefer, table{"github": "GitHub"}, nil, "GitHub and [Github→GitHub]"},
		{Prefer, table{"github": "GitHub"}, nil, "On github.com, docs.github and [github→GitHub].Then [github→GitHub]. See it.[Github→GitHub]"},
		{Prefer, table{`node\.js`: "Node.js"}, nil, "Use [node.js→Node.js]."},
		{Avoid, "github", nil, "On [github].com"},
		{Prefer, table{"kubectl": "kubectl"}, nil, "Kubectl runs."},
		{Prefer, table{"kubectl": "kubectl"}, table{"exact": true}, "[Kubectl→kubectl] runs."},
		{Prefer, table{`on a (\S+) basis`: "${1} for $$1"}, nil, `Pay [on a day\_rate basis→day\_rate for $1]`},
		{Prefer, table{"basically": ""}, nil, "[Basically it→It] works, [basically]."},
		{Prefer, table{"kill": []any{"stop", "end"}}, nil, "We [kill] it"},
		{Consistent, []any{"advisor", "adviser"}, nil, "An adviser. [Advisor→Adviser], adviser"},
		{Consistent, []string{"e-?mail", "post"}, nil, "By email or [post]"},
		{Capitalized, "sentence", table{"except": "Paris"}, "# Tea in Paris on macOS\n# [Tea in Rome]\n# [1. tea]"},
		{Capitalized, "title", nil, "# Tea of the Day\n# [Tea Of the Day]\n# [Tea with Milk]"},
		{Capitalized, "chicago", table{"share": 0.75}, "# Tea with Milk\n# Tea And Green Mint\n# [Tea green mint]"},
		{Spelled, nil, table{"except": "teh"}, "We [definately→definitely] reCieve teh `definately`"}, //nolint:misspell // It is the input.
	} {
		source := marks.ReplaceAllString(c.want, "")
		if got := marked(source, run(t, c.function, c.first, c.options, source, allProse)); got != c.want {
			t.Errorf("%v, %v:\n got %q\nwant %q", c.first, c.options, got, c.want)
		}
	}
}

func TestScopes(t *testing.T) {
	const source = "# tea\n\nA *tea* [tea](a) ![tea](b)\n\n| tea |\n|-|\n\n```\ntea\n```\n"
	for want, scope := range map[string]func(*api.Document) any{
		"[1:3]":              func(d *api.Document) any { return d.Headings },
		"[3:4 3:10 5:3]":     func(d *api.Document) any { return &d.Sections[0] },
		"[3:4]":              func(d *api.Document) any { return d.Emphasis },
		"[3:10 3:20]":        func(d *api.Document) any { return []any{d.Images, d.Links} },
		"[5:3 9:1]":          func(d *api.Document) any { return []any{d.Cells, d.CodeBlocks} },
		"[1:3 3:4 3:10 5:3]": allProse,
	} {
		var places []string
		for _, f := range run(t, Avoid, "tea", nil, source, scope) {
			places = append(places, fmt.Sprint(f.Line, ":", f.Column))
		}
		if got := fmt.Sprint(places); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPreferSearchesANameInCode(t *testing.T) {
	spans := func(d *api.Document) any { return d.CodeSpans }
	if findings := run(t, Prefer, table{"master": "main"}, nil, "`branch.master`", spans); len(findings) != 1 {
		t.Errorf("got %v", findings)
	}
}

func TestWrongCallsAreRefused(t *testing.T) {
	for _, c := range []struct {
		function       *Function
		first, options any
		want           string
	}{
		{Avoid, 3, nil, "must be text"},
		{Avoid, "(", nil, "is not valid"},
		{Avoid, "a", table{"excepts": "b"}, `did you mean "except"`},
		{Avoid, "a", table{"match_case": "yes"}, "match_case must be true or false"},
		{Found, "a", table{"defined_by": "b"}, "no option"},
		{Prefer, "a", nil, "needs a table"},
		{Prefer, table{"(a)": "$2"}, nil, "no such group"},
		{Consistent, []any{"a"}, nil, "needs lists"},
		{Capitalized, "titel", nil, `did you mean "title"`},
		{Capitalized, "title", table{"share": 2}, "up to 1"},
	} {
		if _, err := c.function.Compile(c.first, c.options, new(pattern.Index), 0); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v, %v: got %v, want %s", c.first, c.options, err, c.want)
		}
	}
}

func TestAReplacementStandsForTheExactSource(t *testing.T) {
	parts := rapid.SampledFrom([]string{"in order", " to", "to", " ", "\u00a0", "\n", "\r\n", "\n\n", "> ", "**", "`", "&amp;", `\*`, "茶"})
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(parts, 0, 20).Draw(t, "parts"), "") + " in order to"
		cursor := facts.NewCursor(source)
		for _, f := range run(t, Prefer, table{"in order to": "to"}, nil, source, allProse) {
			stands := source[cursor.Offset(f.Line, f.Column):cursor.Offset(f.EndLine, f.EndColumn)]
			if f.Replacement != nil && (f.Actual != stands || strings.Join(strings.Fields(stands), " ") != "in order to") {
				t.Fatalf("%q: %q would replace %q", source, *f.Replacement, stands)
			}
		}
	})
}
