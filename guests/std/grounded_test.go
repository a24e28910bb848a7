package main

import (
	"strings"
	"testing"
)

func TestGrounded(t *testing.T) {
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
	trials := []trial{
		{name: "figures in other forms", text: "On 2026-03-19, v2.1.0 had 12k users at 29 dollars, took 3 minutes and 1.5GB, or $99 for a team."},
		{name: "Chinese figures", text: "售价 ３５０ 元，卖出 12000 台，省电 20%，三分钟烧开。"},
		{name: "numbering and idioms", text: "## 4.7 Use\n\nStep 8: there are seven ways, one day. 第 6 步，十分简单。 Runs on x86.\n\n5. Go"},
		{name: "quotations", text: `He said "the **quietest** kettle ... ever built", “it's red” and a "cool pot". 他说“我们造过的最安静的水壶”。`},
		{name: "names", text: "Use `kettle boil -v`, --keep-warm or max_temp -- a well-known trick.\n\n```sh\nsudo kettle --keep-warm\n```"},
		{name: "allowed", text: "In 1999, `sudo`.", args: `{"allow":["1999","sudo"]}`},
		{name: "one kind", text: "In 1999, `sudo`.", args: `{"kinds":["code"]}`, want: []string{"1:11 sudo"}},

		{name: "a price that is only a date", text: "Cheap:\r\n只要 $19 a month.", want: []string{`2:4 "$19" is not in the sources Use the source's figure, or remove it; the sources have $29`}},
		{name: "in a table", text: "| a |\n|---|\n| 2,900 |", want: []string{`3:3 "2,900"`}},
		{name: "part of a figure", text: "It has 120 or 2.1 users.", want: []string{`1:8 "120"`, `1:15 "2.1"`}},
		{name: "in words", text: "It is three times faster. 快五倍。", want: []string{`1:7 "three times"`, `1:28 "五倍"`}},
		{name: "another unit, sign or version", text: "It lasts nine years, uses 1.5 kg at -29 dollars, and is Kettle 2.10.", want: []string{`1:10 "nine years"`, `1:27 "1.5 kg"`, `1:37 "-29 dollars"`, `1:64 "2.10"`}},
		{name: "a misquotation", text: "He said \"the loudest\nkettle ever\".\n\n他说「最便宜的一款水壶」。", want: []string{`1:10 quotation "the loudest kettle ever"`, "4:4 最便宜"}},
		{name: "invented names", text: "Use `kettle brew`, min_temp and --keep.\n\n```sh\nkettle --fast\n```", want: []string{`1:13 "brew"`, `1:20 "min_temp"`, `1:33 flag "--keep"`, `4:8 "--fast"`}},
	}
	for i := range trials {
		trials[i].source = source
	}
	try(t, grounded, trials)

	pass := trial{text: "It costs $29.", source: source}.pass(t, grounded.Facts)
	if _, err := grounded.Check(pass); err != nil || len(pass.Evidence) != 1 || !strings.HasSuffix(pass.Evidence[0].Message, "is in source.md:3") {
		t.Errorf("the evidence is %+v, %v", pass.Evidence, err)
	}
	if _, err := grounded.Check(trial{text: "No figures."}.pass(t, nil)); err == nil {
		t.Error("it passed with no sources")
	}
}
