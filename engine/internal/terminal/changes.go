package terminal

import (
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/journal"
)

// withheld lists what the writer was not shown, and each subject for which nothing was found.
// Past the first few texts of a subject, it counts them.
func (p *Printer) withheld(list []journal.Withheld) {
	counts, totals := map[string]int{}, map[string]int{}
	for _, w := range list {
		totals[w.Subject]++
	}
	for _, w := range list {
		switch counts[w.Subject]++; {
		case counts[w.Subject] == mostOfRule+1:
			p.printf("  and %d more for %q\n", totals[w.Subject]-mostOfRule, Line(w.Subject))
		case counts[w.Subject] > mostOfRule:
		case w.Subject == "":
			p.printf("  %s the model could not say what the task leaves out, so read the document for that\n", p.paint(yellow, "check"))
		case w.Text == "" && w.Pattern:
			p.printf("  %s withhold has %q, which withheld nothing; if the sources have that secret, correct the pattern\n",
				p.paint(yellow, "check"), Line(w.Subject))
		case w.Text == "":
			p.printf("  %s the task leaves out %q, and no source sentence was found on it, so read the document for it\n",
				p.paint(yellow, "check"), Line(w.Subject))
		default:
			p.printf("  %s %s %s\n", p.paint(cyan, "withheld"), Line(fmt.Sprintf("%s (%s):", w.Place(), w.Subject)), shortened(w.Text))
		}
	}
}

// mostOfRule is how many changes of one rule are shown, if a report has the rest.
const mostOfRule = 20

// changes names each change to the model's draft with its rule. Past the first few of a rule, it counts them.
func (p *Printer) changes(repairs []journal.Repair, most int) {
	counts := map[string]int{}
	for i, c := range repairs {
		counts[c.Rule]++
		if counts[c.Rule] > most {
			if !slices.ContainsFunc(repairs[i+1:], func(later journal.Repair) bool { return later.Rule == c.Rule }) {
				p.printf("  and %d more for [%s]; see the report\n", counts[c.Rule]-most, shortened(c.Rule))
			}
			continue
		}
		p.printf("  %s [%s]\n", p.paint(cyan, c.Kind), shortened(c.Rule))
		if c.Before != "" {
			p.printf("    %s\n", p.paint(faint, "- "+shortened(c.Before)))
		}
		if c.After != "" {
			p.printf("    + %s\n", shortened(c.After))
		}
	}
}

// firstDraft says how to have the document back as it was before its changes.
func (p *Printer) firstDraft(review *journal.Review) {
	if review.FirstDraft != "" {
		p.printf("  `sluice restore %s %.8s` undoes these changes\n", Line(review.Path), Line(review.FirstDraft))
	}
}

func shortened(text string) string {
	const longest = 200
	text = strings.Join(strings.Fields(strings.ReplaceAll(strings.TrimSpace(text), "\n", " ↵ ")), " ")
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "…"
	}
	return Line(text)
}
