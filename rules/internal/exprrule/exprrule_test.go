package exprrule

import (
	"context"
	"flag"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/expr-lang/expr"
	"pgregory.net/rapid"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

const post = `---
title: Tea
date: 2026-12-01
quoted: "2026-12-01"
stamp: 2026-12-25T10:00:00+08:00
tags: [a, b]
empty:
---

# 1. Tea ☕

We utilise it. Use ` + "`utilise`" + ` too. TODO

### Using the *kettle*

[a](a.md) and [b](b.md)
`

func check(t testing.TB, source, text string, timeout time.Duration) ([]api.Finding, error) {
	t.Helper()
	x, err := Compile(source, Constants{})
	if err != nil {
		t.Fatal(err)
	}
	checker := x.Checker()
	doc, err := facts.Parse("a.md", []byte(text), checker.Facts)
	if err != nil {
		t.Fatal(err)
	}
	return checker.Check(context.Background(), &api.Pass{Documents: []*api.Document{doc}, Today: "2026-12-25", Timeout: timeout})
}

func TestExplanations(t *testing.T) {
	for source, want := range map[string]string{
		`words in 500..2000`:                        `1:1 words is 14, needs at least 500 | 14 | 500..2000 | Add about 486 words`,
		`10 > words`:                                `1:1 words is 14, needs less than 10 | 14 | < 10 | Remove about 5 words`,
		`len(meta.title ?? "") in 5..60`:            `2:1 len(meta.title) is 3, needs at least 5 | 3 | 5..60 | Add 2 characters`,
		`meta.author != ""`:                         `1:1 meta.author is not set | absent | a value | Set ´author´ in the front matter`,
		`meta.empty != ""`:                          `1:1 meta.empty is not set`,
		`not (meta.author == "x")`:                  `1:1 meta.author is not set`,
		`meta.a > 1 and meta.b > 1`:                 `1:1 meta.a is not set*1:1 meta.b is not set`,
		`none(links, .url endsWith ".md")`:          `16:1 link "a.md": url ends with ".md"*16:15 link "b.md"`,
		`all(headings, .jump <= 1)`:                 `14:1 heading "Using the kettle": jump is 2, needs at most 1`,
		`let most = 1; all(headings, .level<=most)`: `14:1 heading "Using the kettle": level is 3, needs at most 1`,
		`all(meta.tags, # == "a")`:                  `6:1 "b": it is "b", needs "a"`,
		`count(headings, true) == 1`:                `14:1 count(headings, true) is 2, needs 1`,
		`count(links, .url endsWith "b.md") == 0`:   `16:15 link "b.md": url ends with "b.md"`,
		`count(links, .url endsWith "b.md") < 1`:    `16:15 link "b.md": url ends with "b.md"`,
		`len(placeholders) == 0`:                    `12:35 placeholder "TODO" is left in the text`,
		`none(placeholders, true)`:                  `12:35 placeholder "TODO" is left in the text`,
		`not (lower(text) contains "we utilise")`:   `12:1 lower(text) contains "We utilise"`,
		`text not contains "utilise"`:               `12:4 text contains "utilise"`,
		`has_sections("tea", "Usage")`:              `1:1 section "Usage" is missing; the headings are: 1. Tea ☕, Using the kettle`,
		`section("kettle").words > 5`:               `14:1 section("kettle").words is 3, needs more than 5`,
		`section("Usage").words > 5`:                `1:1 section "Usage" is missing`,
		`headings[5].level == 1`:                    `1:1 there is no headings[5]`,
		`any(headings, .level == 2)`:                `1:1 nothing in headings has ´.level == 2´`,
		`meta.date >= today - 7`:                    `3:1 meta.date is "2026-12-01", needs no earlier than 2026-12-18`,
		`prefer({"too": "a", "too": "b"})`:          `12:30 use "b" instead of "too"`,
		`meta.title < today`:                        `2:1 "Tea" is not a date`,
	} {
		findings, err := check(t, source, post, 0)
		wants := strings.Split(strings.ReplaceAll(want, "´", "`"), "*")
		if err != nil || len(findings) != len(wants) {
			t.Errorf("%s: got %+v, %v; want %s", source, findings, err, want)
			continue
		}
		for i, f := range findings {
			got := fmt.Sprintf("%d:%d %s | %s | %s | %s", f.Line, f.Column, f.Message, f.Actual, f.Expected, f.Suggestion)
			if !strings.HasPrefix(got, wants[i]) {
				t.Errorf("%s\n got %s\nwant %s", source, got, wants[i])
			}
		}
	}
}

func TestPasses(t *testing.T) {
	for _, source := range []string{
		`meta.date == meta.quoted`, `meta.date == date("2026-12-01")`, `date(meta.date) < today`, `meta.stamp <= today`, `meta.stamp == today`,
		`today - meta.quoted == 24`, `today - meta.date < days(25)`, `days(today - meta.date) == 24`, `meta.date + 24 == today`,
		`meta.date > today - duration("90d")`, `meta.date in (today - 30)..today`, `date(meta.date).Year() == 2026`,
		`meta.draft == true or words > 5`, `not (meta.draft ?? false)`, `meta.draft == nil`, `meta?.a?.b == nil`, `(meta.a.b ?? 1) == 1`,
		`"title" in meta`, `section("Nope") == nil`, `words / 3 in 4..5`, `has_sections(["tea"], "kettle")`,
		`all(map(headings, .level), # < 4)`, `len(split(raw, "")) > 100`, `sum(sections, .words) > 0`,
	} {
		if findings, err := check(t, source, post, 0); err != nil || len(findings) > 0 {
			t.Errorf("%s: %+v, %v", source, findings, err)
		}
	}
}

func TestCompileErrors(t *testing.T) {
	for source, want := range map[string]string{
		`wrods > 1`:                 `did you mean "words"`,
		`has_section("a")`:          `did you mean "has_sections"`,
		`lne(links) > 1`:            `did you mean "len"`,
		`none(links, .brokn)`:       `did you mean "broken"`,
		`words`:                     `must be true or false`,
		`words = 3`:                 `compare with ==`,
		`text matches "\bTODO"`:     `backspace`,
		`text matches "("`:          `missing closing`,
		`has_sections(“概述”)`:        `in ASCII`,
		`vars.PROJCT == "Kettle"`:   `did you mean "PROJECT"`,
		`words > args.min`:          `args.min is not set`,
		`avoid("a", "b", "c")`:      `put several patterns in a list`,
		`avoid("a", "b", "c", "d")`: `put several patterns in a list`,
	} {
		_, err := Compile(source, Constants{Vars: map[string]string{"PROJECT": "Kettle"}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

func TestRunawaysAreIncomplete(t *testing.T) {
	const bomb = `reduce(1..40, [#acc, #acc], 1)`
	text := strings.Repeat("Some words of prose. ", 20_000)
	for _, source := range []string{
		`let r = 1..5000; all(r, all(r, all(r, # > 0)))`,
		`len(map(1..30000, upper(text))) > 0`,
		`len(map(1..30000, [upper(text)])) > 0`,
		bomb + ` == ` + bomb,
		`len(string(` + bomb + `)) > 0`,
		`len(flatten(` + bomb + `)) > 0`,
		`len(string(reduce(1..40, ({a: #acc, b: #acc}), 1))) > 0`,
		`len(reduce(1..40, #acc + #acc, "ab")) > 0`,
		`text matches repeat("(a|b)?", 100000)`,
		`text matches repeat("[a-z .S]{1000}", 100) + "!"`,
	} {
		if findings, err := check(t, source, text, 200*time.Millisecond); err == nil {
			t.Errorf("%s ended with %+v, want an error", source, findings)
		}
	}
}

func TestMatchSections(t *testing.T) {
	for _, c := range []struct {
		titles, headings string
		want             []int
	}{
		{"usage|Overview", "🚀 1.2 Project OVERVIEW|**Usage**:", []int{1, 0}},
		{"Usage", "Misusage|Usages", []int{-1}},
		{"Overview|Usage", "Overview and Usage", []int{0, -1}},
		{"Install|Usage", "Install and usage|Install notes", []int{1, 0}},
		{"API|API reference", "API reference", []int{-1, 0}},
		{"2. 使用方法|概述", "一、项目概述|第二章 使用方法", []int{1, 0}},
		{"C++", "C#|C", []int{-1}},
	} {
		if got := MatchSections(strings.Split(c.titles, "|"), strings.Split(c.headings, "|")); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s in %s: got %v, want %v", c.titles, c.headings, got, c.want)
		}
	}
}

func TestDemands(t *testing.T) {
	for source, want := range map[string]Demands{
		`words in args.min..900`:                     {MinWords: 50, MaxWords: 900, Complete: true},
		`100 < words && words < 200`:                 {MinWords: 101, MaxWords: 199, Complete: true},
		`has_sections("A", ["B"]) and len(links)> 0`: {Sections: []string{"A", "B"}},
		`words > 100 or has_sections("A")`:           {},
	} {
		x, err := Compile(source, Constants{Args: map[string]any{"min": 50}})
		if err != nil {
			t.Fatal(err)
		}
		if got := x.Demands(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", source, got, want)
		}
	}
}

// The verdict is plain expr's, and the explainer, asked alone, agrees with it.
func TestExplainerNeverChangesAVerdict(t *testing.T) {
	_ = flag.Set("rapid.checks", "500")
	_ = flag.Set("rapid.nofailfile", "true")
	doc, _ := facts.Parse("a.md", []byte(post), api.FactNames())
	pass := &api.Pass{Documents: []*api.Document{doc}}
	rapid.Check(t, func(t *rapid.T) {
		source := randomTest(t, 3, false)
		program, err := expr.Compile(source, expr.Env(doc))
		if err != nil {
			t.Fatal(err)
		}
		want, _ := expr.Run(program, doc)
		x, err := Compile(source, Constants{})
		if err != nil {
			t.Fatal(err)
		}
		findings, err := x.check(context.Background(), pass)
		alone, aloneErr := (&explainer{env: x.newEnv(context.Background(), pass, doc)}).explain(x.root, true)
		if err != nil || aloneErr != nil || (len(findings) == 0) != want || (len(alone) == 0) != want {
			t.Fatalf("%s is %v; got %+v (%v), and alone %+v (%v)", source, want, findings, err, alone, aloneErr)
		}
	})
}

func randomTest(t *rapid.T, depth int, inPredicate bool) string {
	one := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "") }
	sub := func() string { return "(" + randomTest(t, depth-1, inPredicate) + ")" }
	numbers := []string{"words", "len(links)", "len(tables)", "count(headings, .level > 1)", "len(meta.tags)", "0", "1", "3", "14"}
	if inPredicate {
		numbers = append(numbers, ".line", "#.line - 13")
	}
	switch kind := rapid.IntRange(0, 2+4*min(depth, 1)).Draw(t, "kind"); kind {
	case 0:
		return one(numbers...) + one(" == ", " != ", " < ", " <= ", " > ", " >= ") + one(numbers...)
	case 1:
		return one(numbers...) + one(" in 1..3", " not in 2..20", " in [0, 14]")
	case 2:
		return one("text", "raw", "meta.title") + one(" contains ", " matches ", " startsWith ", " not endsWith ") + one(`"Tea"`, `"x"`, `""`)
	case 3:
		return "not " + sub()
	case 4:
		return sub() + one(" and ", " or ") + sub()
	case 5:
		return sub() + " ? " + sub() + " : " + sub()
	}
	return one("all", "any", "none") + "(" + one("headings", "links", "tables") + ", " + randomTest(t, depth-1, true) + ")"
}
