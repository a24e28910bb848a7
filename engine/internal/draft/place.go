package draft

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/rules/api"
)

// place gives each chosen passage a section, and returns a job where only the model can say which.
func (d *Draft) place() (Job, bool) {
	for _, p := range d.passages {
		if !p.used || p.home != nil {
			continue
		} else if s := d.obviousHome(p); s != nil {
			p.settle(s)
			continue
		}
		return sortJob(p, d.written()), true
	}
	return d.fillEmpty()
}

func (d *Draft) obviousHome(p *passage) *section {
	sections := d.written()
	if len(sections) == 1 {
		return sections[0]
	} else if p.certain {
		return p.match
	}
	// Paragraphs under one heading of a source stay together.
	for _, other := range d.passages {
		if other.home != nil && p.topic() != "" && !p.blocks[0].item && other.path == p.path && other.topic() == p.topic() {
			return other.home
		}
	}
	if p.topic() != "" && !p.blocks[0].item {
		return nil
	}
	// A note goes under the one title that one of its first words calls for, or else that shares a word with it.
	for _, terms := range append(calledFor(p.text), p.terms) {
		named := slices.DeleteFunc(slices.Clone(sections), func(s *section) bool { return wording.Shared(wording.Terms(s.Title), terms) == 0 })
		if len(named) == 1 {
			return named[0]
		}
	}
	return nil
}

// conventions pair the words that notes commonly open with, and the words of the titles that they go under.
var conventions = map[string]string{
	"add adds added feat new":             "added new features",
	"fix fixes fixed bugfix":              "fixed fixes bugs",
	"remove removes removed drop dropped": "removed removals",
	"need needs require requires":         "before prerequisites requirements preparation",
	"if error":                            "troubleshooting problems errors",
}

func calledFor(note string) (titles []map[string]bool) {
	const opening = 3
	words := strings.FieldsFunc(strings.ToLower(note), func(r rune) bool { return !unicode.IsLetter(r) })
	if first := wording.Sentences(note); len(first) > 1 && strings.HasSuffix(first[0], "?") {
		words = []string{"if"}
	}
	for _, word := range words[:min(len(words), opening)] {
		for openers, terms := range conventions {
			if slices.Contains(strings.Fields(openers), word) {
				titles = append(titles, wording.Terms(terms))
			}
		}
	}
	return titles
}

func sortJob(p *passage, choices []*section) Job {
	const gist = 30 // words
	job := Job{Kind: Sort, Source: strings.Join(strings.Fields(p.text), " "), passage: p, choices: choices}
	count := 0
	for at := range api.Words(job.Source) {
		if count++; count > gist {
			job.Source = job.Source[:at]
			break
		}
	}
	if p.topic() != "" {
		job.Source = p.topic() + ". " + job.Source
	}
	for _, s := range choices {
		job.Choices = append(job.Choices, Choice{s.Title, s.Guidance})
	}
	return job
}

// fillEmpty offers a section that has nothing what another can spare. It takes none that wording or the model does not put there.
func (d *Draft) fillEmpty() (Job, bool) {
	const mostAsked = 12
	for i, s := range d.written() {
		if len(s.passages) > 0 || d.Proposed || len(d.passages) == 0 {
			continue
		}
		movable := slices.DeleteFunc(slices.Clone(d.passages), func(p *passage) bool {
			return p.asked < 0 || p.words == 0 || p.used && (p.home == nil || len(p.home.passages) < 2 || p.home.links(p, true))
		})
		if len(movable) == 0 {
			break
		}
		fit := func(p *passage) float64 {
			score := wording.Shared(wording.Terms(s.Title+" "+s.Guidance), p.terms)
			if s.links(p, false) || i == 0 && p.order == 0 {
				score++
			}
			return score
		}
		if best := slices.MaxFunc(movable, func(a, b *passage) int { return cmp.Compare(fit(a), fit(b)) }); fit(best) > 0 {
			best.settle(s)
			continue
		}
		for _, p := range movable[:min(len(movable), mostAsked)] {
			if p.asked <= i+1 {
				p.asked = i + 2
				return sortJob(p, []*section{cmp.Or(p.home, p.match, d.written()[(i+1)%len(d.written())]), s}), true
			}
		}
	}
	return Job{}, false
}

// sort takes the model's choice. Without one, a passage goes by its wording, or after the one before it.
func (d *Draft) sort(job Job, reply string) {
	p, reply := job.passage, strings.Trim(reply, "\" .#\n")
	i := slices.IndexFunc(job.choices, func(s *section) bool { return strings.EqualFold(strings.Trim(s.Title, "\" .#"), reply) })
	switch second := p.asked > 1; {
	case second && i == len(job.choices)-1, !second && i >= 0:
		p.settle(job.choices[i])
	case !second || p.used && p.home == nil:
		p.settle(cmp.Or(p.match, d.passages[max(p.order-1, 0)].home, job.choices[0]))
	}
}
