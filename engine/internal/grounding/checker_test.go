package grounding

import (
	"fmt"
	"strings"
	"testing"

	"sluice.example/sluice/rules/api"
)

func TestTheChecker(t *testing.T) {
	const source = `# Kettle 2.1.0

Released on 19 March 2026. It costs $29 a month, and has 12,000 users.
It boils in three minutes, 30 times faster than a candle, and uses 1.50 GB.

| Plan | Price |
|---|---|
| Team | 99 |

The maker said: it is the [quietest](https://example.com/q) kettle that we have ever built, and it’s red.
Run ` + "`kettle boil --keep-warm -v`" + ` to set max_temp.

水壶售价三百五十元，销量 1.2 万台，省电百分之二十。厂家称这是我们造过的最安静的水壶。
`
	check := func(text string, args map[string]any) (*api.Pass, []api.Finding, error) {
		checker, err := Checker(args)
		if err != nil {
			return nil, nil, err
		}
		pass := &api.Pass{Documents: []*api.Document{{Path: "a.md", Raw: text}}, Context: []*api.Document{{Path: "source.md", Raw: source}}}
		findings, err := checker.Check(t.Context(), pass)
		return pass, findings, err
	}
	for name, c := range map[string]struct {
		text, want string
		args       map[string]any
	}{
		"figures in other forms": {text: "On 2026-03-19, v2.1.0 had 12k users at 29 dollars, took 3 minutes and 1.5GB, or $99 for a team."},
		"Chinese figures":        {text: "售价 ３５０ 元，卖出 12000 台，省电 20%，三分钟烧开。"},
		"numbering and idioms":   {text: "## 4.7 Use\n\nStep 8: there are seven ways, one day. 第 6 步，十分简单。\n\n5. Go"},
		"quotations":             {text: `He said "the **quietest** kettle ... ever built", “it's red” and a "cool pot". 他说“我们造过的最安静的水壶”。`},
		"code": {
			text: "Use `kettle boil -v`, --keep-warm or max_temp -- a well-known trick.\n\n```sh\nsudo kettle --keep-warm\n```",
		},
		"allowed":  {text: "In 1999, `sudo`.", args: map[string]any{"allow": []string{"1999", "sudo"}}},
		"one kind": {text: "In 1999, `sudo`.", args: map[string]any{"kinds": []string{"code"}}, want: "1:11 sudo"},

		"a price that is only a date": {text: "Cheap:\r\n只要 $19 a month.", want: "2:4 $19"},
		"in a table":                  {text: "| a |\n|---|\n| 2,900 |", want: "3:3 2,900"},
		"part of a figure":            {text: "It has 120 or 2.1 users.", want: "1:8 120; 1:15 2.1"},
		"in words":                    {text: "It is three times faster. 快五倍。", want: "1:7 three times; 1:28 五倍"},
		"another unit or sign": {text: "It lasts nine years, uses 1.5 kg at -29 dollars, and is Kettle 2.10.",
			want: "1:10 nine years; 1:27 1.5 kg; 1:37 -29 dollars; 1:64 2.10"},
		"a misquotation": {text: "He said \"the loudest\nkettle ever\".\n\n他说「最便宜的一款水壶」。",
			want: "1:10 the loudest kettle ever; 4:4 最便宜的一款水壶"},
		"invented code": {text: "Use `kettle brew`, min_temp and --keep.\n\n```sh\nkettle --fast\n```",
			want: "1:13 brew; 1:20 min_temp; 1:33 --keep; 4:8 --fast"},
		"a link's target": {text: "It is the [quietest](https://example.com/z).", want: "1:22 https://example.com/z"},
	} {
		_, findings, err := check(c.text, c.args)
		var got []string
		for _, f := range findings {
			got = append(got, fmt.Sprintf("%d:%d %s", f.Line, f.Column, f.Actual))
		}
		if strings.Join(got, "; ") != c.want || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	if pass, _, err := check("It costs $29.", nil); err != nil || len(pass.Evidence) != 1 ||
		pass.Evidence[0].Message != `the figure "$29" is in source.md:3` {
		t.Errorf("the evidence is %+v, %v", pass.Evidence, err)
	}
	if _, _, err := check("", map[string]any{"kinds": []string{"colours"}}); err == nil {
		t.Error("it took an unknown kind")
	}
	if _, err := (arguments{}).check(t.Context(), &api.Pass{}); err == nil {
		t.Error("it passed with no sources")
	}
}

func TestEachRowOfACSVDocumentIsComparedAlone(t *testing.T) {
	sources, err := NewSources([]File{{Path: "notes.md", Text: "Anna is 30. Ben is 41."}}, "")
	if err != nil {
		t.Fatal(err)
	}
	statements, err := sources.Compare("out.csv", "name,age\nAnna,30\nBen,41\nBen,57\n")
	if err != nil || len(statements) != 4 {
		t.Fatalf("got %d statements, %v", len(statements), err)
	}
	for i, s := range statements {
		if (s.Flags != nil) != (i == 3) {
			t.Errorf("%q has the flags %+v", s.Text, s.Flags)
		}
	}
}
