package ask

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sluice.example/sluice/engine/agent"
	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/rules/api"
)

const (
	noClaim = "no claim"
	noQuote = "none"
)

// claimParts asks of each statement alone. The engine lists them, so that the model cannot pass one over.
func (r *review) claimParts(doc *api.Document) (parts []part) {
	for _, u := range unitsOf(doc) {
		// A short heading or line of front matter is a label.
		if !u.isCode && (!u.isLabel || api.CountWords(u.Text) > 5 || strings.ContainsAny(u.Text, "$€£¥%")) {
			parts = append(parts, r.claimPart(u))
		}
	}
	return parts
}

func (r *review) claimPart(claim unit) part {
	// A passage that has little in common with the claim can neither support it nor contradict it.
	terms := wording.Terms(claim.Text)
	passages := slices.DeleteFunc(slices.Clone(r.sources.nearest(claim.Text, 3)), func(u unit) bool {
		shared := wording.Shared(terms, wording.Terms(u.Text))
		return shared < 0.3 && shared*float64(len(terms)) < 3 && sameScript(claim.Text, u.Text)
	})
	verdicts := []string{supported, contradicted, unverifiable, noClaim}
	if len(passages) == 0 {
		verdicts = verdicts[2:]
	}
	p := part{
		line: claim.Line, maxTokens: 100 + longestUnit,
		orders: r.orders(`You check one statement against its sources. Answer in JSON. "quote" is the source's sentence on the same matter, or "none". ` +
			`"verdict" is "supported" if that sentence says the same, "contradicted" if it says otherwise, "unverifiable" if no sentence settles it, and "no claim" if the statement asserts no fact.`),
		prompt: sourcesBlock(passages) + "<part>\n" + agent.Inert(claim.Text) + "\n</part>",
		format: object("quote", oneOf(append(textsOf(passages), noQuote)...), "verdict", oneOf(verdicts...)),
	}
	p.accept = func(data []byte) error {
		var answer struct{ Quote, Verdict string }
		if err := json.Unmarshal(data, &answer); err != nil || !slices.Contains([]string{supported, contradicted, unverifiable, noClaim}, answer.Verdict) {
			return errors.New(`the answer has no known "verdict"`)
		}
		source, quoted := find(passages, answer.Quote)
		if unquoted := answer.Quote == noQuote || answer.Quote == ""; unquoted {
			quoted = false
		} else if !quoted {
			return errNotInText
		}
		r.settle(claim, source, answer.Verdict, quoted)
		return nil
	}
	return p
}

var figure = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+(?:[.,]\d+)*`) })

func figuresOf(text string) []string {
	return figure().FindAllString(strings.ReplaceAll(text, ",", ""), -1)
}

// settle lets no verdict stand without its passage, nor support by a passage that has other figures.
func (r *review) settle(claim, source unit, verdict string, quoted bool) {
	theirs := figuresOf(source.Text)
	differs := len(theirs) > 0 && slices.ContainsFunc(figuresOf(claim.Text), func(f string) bool { return !slices.Contains(theirs, f) })
	says := fmt.Sprintf("%s says %.300q", source.place(), source.Text)
	switch {
	case verdict == noClaim:
		r.pass.Evidence = append(r.pass.Evidence, claim.finding(noClaim, fmt.Sprintf("the model finds no claim in %.100q", claim.Text)))
	case verdict == supported && quoted && !differs:
		r.pass.Evidence = append(r.pass.Evidence, claim.finding(supported, fmt.Sprintf("%.100q is supported: %s", claim.Text, says)))
	case verdict == contradicted && quoted:
		f := claim.finding(contradicted, fmt.Sprintf("%.200q is contradicted: %s", claim.Text, says))
		f.Expected, f.Suggestion = source.Text, "Say what the source says, or give a better source"
		r.findings = append(r.findings, f)
	default:
		f := claim.finding(unverifiable, fmt.Sprintf("%.200q cannot be verified from the sources", claim.Text))
		if f.Suggestion = "Add a source for it, or remove it"; quoted && differs {
			f.Message += ": its figures are not those of the nearest passage; " + says
		}
		r.findings = append(r.findings, f)
	}
}
