package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/rules/api"
)

// The kinds of finding that a draft treats in a way of its own.
const (
	// Copied is a finding of std/repetition, which no single sentence can mend.
	Copied = "copied"
	// Remark is a person's, on the whole document.
	Remark = "remark"
)

func isRemark(f api.Finding) bool { return f.Kind == Remark }

// blamed returns the piece at a finding's column, or all of its block's.
func blamed(spots []spot, f api.Finding) []*piece {
	i := slices.IndexFunc(spots, func(s spot) bool { return s.line <= f.Line && f.Line < s.line+s.lines })
	if i < 0 {
		return nil
	}
	column, prose := f.Column-len(spots[i].marker), spots[i].prose()
	for _, p := range spots[i].pieces {
		end := utf8.RuneCountInString(prose[:strings.Index(prose, p.text)+len(p.text)])
		named := f.Actual != "" && strings.Contains(p.text, f.Actual) || strings.Contains(f.Message, fmt.Sprintf("%.20s", p.text))
		if p.text != "" && column <= end && (column > 1 || named) {
			return []*piece{p}
		}
	}
	return spots[i].pieces
}

// Refuse takes out the model's text at each finding, to be asked for in another way, and reports whether there was any.
func (d *Draft) Refuse(findings []api.Finding) (refused bool) {
	_, spots := d.layOut()
	var pieces []*piece
	for _, f := range findings {
		for _, p := range blamed(spots, f) {
			if p.manner != loaded && f.Kind != Copied && p.text != "" {
				p.refusal, pieces = f.Message, append(pieces, p)
			}
		}
	}
	for _, p := range pieces {
		p.text = ""
	}
	return pieces != nil
}

// Retry plans another attempt, for the gate's findings and for what the last left undone.
func (d *Draft) Retry(findings []api.Finding) {
	_, spots := d.layOut()
	if d.Words() < d.Demands.MinWords || d.Demands.MaxWords > 0 && d.Words() > d.Demands.MaxWords || slices.ContainsFunc(d.written(), func(s *section) bool { return s.words() == 0 }) {
		if d.Lacking() == 0 {
			d.retries++
		}
	}
	for _, s := range d.sections {
		s.misses = 0
	}
	if i := slices.IndexFunc(findings, func(f api.Finding) bool { return f.Kind == Copied }); i >= 0 {
		d.findTwins()
		var has, may float64 // in per cent, by the checker's own measure
		_, _ = fmt.Sscanf(findings[i].Actual+" "+findings[i].Expected, "%f%% at most %f%%", &has, &may)
		d.copyAim, d.recasts, d.idle = d.copiedShare()-(has-may+2)/100, d.recasts+1, -2*mostIdle
	}
	for _, f := range findings {
		pieces := blamed(spots, f)
		switch {
		case f.Kind == Copied && slices.ContainsFunc(pieces, func(p *piece) bool { return p.manner < unsourced }):
			continue
		case isRemark(f):
			pieces = d.remarkedOn(f)
		case pieces == nil:
			pieces = d.nearest(f)
		}
		for _, p := range pieces {
			if p.text != "" && !isFence(p.text) || len(pieces) == 1 {
				p.problems = append(p.problems, f)
			}
		}
	}
}

// findTwins is for a reference that an earlier stage wrote from the same source, in much the same words.
func (d *Draft) findTwins() {
	for _, p := range d.pieces() {
		p.twins = ""
		terms := wording.Terms(p.source)
		for _, other := range d.passages {
			if other != p.passage && wording.Shared(terms, other.terms) >= 0.5 && len(p.twins) < 10_000 {
				p.twins += "\n" + other.text
			}
		}
	}
}

// remarkedOn returns the pieces of each section that a remark names, or of all if it names none.
func (d *Draft) remarkedOn(f api.Finding) []*piece {
	named := func(s *section) bool {
		return !s.Bare && strings.Contains(strings.ToLower(f.Message), strings.ToLower(s.Title))
	}
	if !slices.ContainsFunc(d.sections, named) {
		return d.pieces()
	}
	return slices.DeleteFunc(d.pieces(), func(p *piece) bool { return !named(p.passage.home) })
}

// nearest answers a finding against the whole document: with a passage not
// yet used, if one has what the finding expects, or else with the piece nearest in wording.
func (d *Draft) nearest(f api.Finding) []*piece {
	wanted := wording.Terms(f.Expected)
	for _, p := range d.passages {
		if !p.used && p.asked >= 0 && wording.Shared(wanted, p.terms) >= 0.5 {
			p.used = true
			return nil
		}
	}
	terms, pieces := wording.Terms(f.Message+" "+f.Suggestion), slices.DeleteFunc(d.pieces(), func(p *piece) bool { return p.text == "" })
	if len(pieces) == 0 {
		return nil
	}
	fit := func(p *piece) float64 {
		return (0.01 + wording.Shared(terms, wording.Terms(p.passage.home.Title+" "+p.source))) / float64(1+p.mends)
	}
	return []*piece{slices.MaxFunc(pieces, func(a, b *piece) int { return cmp.Compare(fit(a), fit(b)) })}
}

// notesFor returns the source passage that best answers some findings, to follow a paragraph in a prompt.
func (d *Draft) notesFor(problems []api.Finding) string {
	if len(d.passages) == 0 || len(problems) == 0 {
		return ""
	}
	terms := wording.Terms(problems[0].Message)
	best := slices.MaxFunc(d.passages, func(a, b *passage) int {
		return cmp.Compare(wording.Shared(terms, a.terms), wording.Shared(terms, b.terms))
	})
	if wording.Shared(terms, best.terms) == 0 || best.words > longestPassage {
		return ""
	}
	return "\n\n" + best.text
}

// Lacking is how many words the sources are short of the minimum, were every sentence of them told.
func (d *Draft) Lacking() int {
	lacking := d.Demands.MinWords - d.Words()
	if len(d.Sources) == 0 || lacking <= 0 || slices.ContainsFunc(d.passages, func(p *passage) bool { return !p.used && !d.isEcho(p) }) {
		return 0
	}
	for _, p := range d.pieces() {
		if p.text == "" {
			lacking -= api.CountWords(p.source)
		}
	}
	return max(lacking, 0)
}

// Shortfalls say what material is missing. The engine does not pad.
func (d *Draft) Shortfalls() (findings []api.Finding) {
	const kind = "missing-material"
	if lacking := d.Lacking(); lacking > 0 {
		least := d.Demands.MinWords
		findings = append(findings, api.Finding{
			Kind: kind, Message: fmt.Sprintf("the references hold about %d words to tell, and the gate wants %d: about %d words of material are missing", least-lacking, least, lacking),
			Actual: fmt.Sprint(least - lacking), Expected: fmt.Sprint("at least ", least), Suggestion: "Add facts to the references, or lower the minimum",
		})
	}
	for _, s := range d.written() {
		if len(d.Sources) > 0 && len(s.passages) == 0 && !d.Proposed {
			findings = append(findings, api.Finding{
				Kind: kind, Message: fmt.Sprintf("no material was found for the section %q", s.Title),
				Suggestion: "Add it to the references, link the section to its source in the template, or drop the section",
			})
		}
	}
	return findings
}
