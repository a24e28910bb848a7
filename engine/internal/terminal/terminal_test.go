package terminal

import (
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"sluice.example/sluice/engine/internal/agent"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// printed returns what a printer writes.
func printed(write func(*Printer)) string {
	var out strings.Builder
	write(NewPrinter(&out))
	return out.String()
}

// printedResult returns what a printer writes of a result, when every file has this text.
func printedResult(result rules.Result, text string) string {
	return printed(func(p *Printer) { p.Results([]rules.Result{result}, func(string) (string, error) { return text, nil }) })
}

func TestTheCaretStandsUnderTheFinding(t *testing.T) {
	long := strings.Repeat("a", 100)
	for _, c := range []struct {
		line   string
		column int
		shown  string
		indent int
	}{
		{"one two", 5, "one two", 4},
		{"绿茶 tea", 4, "绿茶 tea", 5},
		{"a\tb", 3, "a b", 2},
		{"ab", 99, "ab", 2},
		{long + "X" + long, 101, "..." + long[:30] + "X" + long[:44] + "...", 33},
	} {
		result := rules.NewResult("r", "a.md", api.Finding{Path: "a.md", Line: 2, Column: c.column, Message: "m"})
		got := printedResult(result, "\n"+c.line)
		if want := "   2 | " + c.shown + "\n     | " + strings.Repeat(" ", c.indent) + "^\n"; !strings.Contains(got, want) {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func TestTheSummaryCountsEachThingOnce(t *testing.T) {
	results := []rules.Result{
		{Rule: "a", Path: "1.md", Status: rules.Fail, Severity: rules.Error, Findings: []api.Finding{{}, {Unsafe: true}}, Unknown: 2},
		{Rule: "b", Path: "1.md", Status: rules.Pass, Waived: 1, Unknown: 3},
		{Rule: "a", Path: "2.md", Status: rules.Incomplete, Unknown: 1},
		{Rule: "b", Path: "2.md", Status: rules.Skipped, Language: "zh"},
	}
	const want = "incomplete: 2 errors, 1 check incomplete, 1 page skipped by the rules of another language, " +
		"1 replacement for `fix --unsafe`, 1 finding switched off by comments, 4 links unknown until the site is built (2 files, 2 rules)\n"
	if got := printed(func(p *Printer) { p.Summary(rules.Incomplete, results) }); got != want {
		t.Errorf("got %s", got)
	}
}

func TestNoTextCanSteerATerminalOrACIRunner(t *testing.T) {
	part := rapid.SampledFrom([]string{"a", " ", "#", "[", "vso", "::", "\n", "\r", "\x1b", "\u009b", "\u202e", "\u2028", "\xff"})
	rapid.Check(t, func(t *rapid.T) {
		x := strings.Join(rapid.SliceOf(part).Draw(t, "parts"), "")
		finding := api.Finding{Path: x, Line: 1, Column: rapid.IntRange(1, 9).Draw(t, "column"), Message: x, Suggestion: x}
		result := rules.Result{Rule: x, Path: x, Status: rules.Incomplete, Reason: x, URL: x, Findings: []api.Finding{finding}}
		for line := range strings.SplitSeq(printedResult(result, x), "\n") {
			isCommand := strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") || strings.Contains(line, "##vso[")
			if isCommand || strings.ContainsFunc(line, unicode.IsControl) || strings.ContainsAny(line, "\u202e\u2028") {
				t.Fatalf("it printed %q", line)
			}
		}
	})
}

func TestALogGetsEachFailureAndEachTenthOfABatch(t *testing.T) {
	var out strings.Builder
	p := NewProgress(&out)
	for i := range 100 {
		news := agent.ItemNews{Name: "item", Total: 100, End: journal.End{Status: journal.Passed}}
		if i == 42 {
			news.End = journal.End{Status: journal.Failed, Reason: "too short"}
		}
		p.ItemEnded(news)
	}
	got := out.String()
	if strings.Count(got, "0/100 items") != 10 || !strings.Contains(got, "item: failed: too short") || strings.Count(got, "\n") > 12 {
		t.Errorf("got\n%s", got)
	}
}
