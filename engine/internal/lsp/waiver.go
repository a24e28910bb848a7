package lsp

import (
	"context"
	"fmt"
	"math"
	"strings"

	"go.lsp.dev/protocol"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

var (
	// ownLine matches the start of a line that a comment may not follow, and underline the line below a heading of that kind.
	ownLine   = wording.Pattern("^(?:#{1,6}(?:[ \t]|$)|```|~~~|:::|\\$\\$|!!!)")
	underline = wording.Pattern(`^(?:=+|-+)[ \t]*(?:[\r\n]|$)`)
)

// waiver returns the action that adds a comment, or nil if none would switch the rule off there and leave the page as it reads.
// The comment ends the line, where it splits no paragraph, list or table. For a heading, a fence and the like it stands above.
func (q query) waiver(ctx context.Context, rule string, number int) *protocol.CodeAction {
	text, start := q.document.text, q.at(number, 1)
	line := text[start:q.at(number, math.MaxInt)]
	comment := func(where string) string {
		if facts.Format(q.path) == "mdx" {
			return "{/* sluice-disable-" + where + " " + rule + " */}"
		}
		return "<!-- sluice-disable-" + where + " " + rule + " -->"
	}
	lineEnd, content := "\n", strings.TrimLeft(line, " \t>")
	if strings.Contains(text, "\r\n") {
		lineEnd = "\r\n"
	}
	type insertion struct {
		at   int
		text string
	}
	end := start + len(strings.TrimRight(line, " \t|\\"))
	indent := line[:len(line)-len(content)]
	choices := []insertion{{end, " " + comment("line")}, {end, comment("line")}, {start, indent + comment("next-line") + lineEnd}}
	rest, _, _ := strings.Cut(facts.UnixLines(text[end:]), "\n\n")
	isInMath := strings.Count(line, "$")%2 == 1 && strings.Contains(rest, "$") // Some sites read a formula over a line break.
	if isInMath || ownLine().MatchString(content) || underline().MatchString(text[q.at(number+1, 1):]) {
		choices = choices[2:]
	}
	before := q.appearance(text)
	for _, choice := range choices {
		edited := text[:choice.at] + choice.text + text[choice.at:]
		if q.appearance(edited) != before {
			continue
		}
		if results, err := q.run(ctx, edited); err == nil && waived(results) > waived(q.results) {
			return q.action("Switch off "+rule+" on this line", protocol.CodeActionKindQuickFix, q.edit(choice.at, choice.at, choice.text))
		}
	}
	return nil
}

func waived(results []rules.Result) (n int) {
	for _, r := range results {
		n += r.Waived
	}
	return n
}

// appearance sums up what a reader sees of a text, wherever its lines are.
func (q query) appearance(text string) string {
	doc, err := facts.Parse(q.path, []byte(text), append(facts.ShapeFacts(), "text"))
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(strings.Fields(doc.Text), facts.Shape(doc))
}
