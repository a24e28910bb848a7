package draft

import (
	"cmp"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/rules/api"
)

// A Kind is why a job is done.
type Kind string

// The kinds of job. All but Grow replace the section's text.
const (
	Write   Kind = "write"
	Grow    Kind = "grow"
	Shorten Kind = "shorten"
	Repair  Kind = "repair"
)

// A Job is one model call's worth of writing.
type Job struct {
	Kind            Kind
	Title, Guidance string
	Notes           []Note
	// Words is how many to ask for.
	Words int
	// Problems are the gate's findings against the section's last text.
	Problems []api.Finding
	// Try counts the earlier calls for this section.
	Try int

	section  *section
	passages []*passage
}

// A Note is source text, and the heading that it stood under.
type Note struct{ Topic, Text string }

func (d *Draft) job(kind Kind, s *section, passages []*passage, words int) Job {
	if len(passages) > 0 { // a model told to outrun its notes invents
		words = min(words, max(wordsOf(passages)*5/4, 30))
	}
	job := Job{Kind: kind, Title: s.Title, Guidance: s.Guidance, Words: min(words, mostAsked), Try: s.calls, section: s, passages: passages}
	for _, p := range passages {
		if last := len(job.Notes) - 1; last >= 0 && job.Notes[last].Topic == p.topic() {
			job.Notes[last].Text += "\n\n" + p.text
		} else {
			job.Notes = append(job.Notes, Note{p.topic(), p.text})
		}
	}
	return job
}

// Unwritten returns a job for each section that has no text.
func (d *Draft) Unwritten() (jobs []Job) {
	for _, s := range d.written() {
		if s.words == 0 {
			jobs = append(jobs, d.job(Write, s, take(s.notes, d.noteWords), s.budget))
		}
	}
	return jobs
}

// Repairs returns a job for each written section that holds a finding.
// A finding against the whole document goes to the section nearest in wording.
func (d *Draft) Repairs(findings []api.Finding) (jobs []Job) {
	problems := map[*section][]api.Finding{}
	for _, f := range findings {
		s := d.sectionAt(f.Line)
		if s == nil {
			s = d.nearest(f.Message + " " + f.Suggestion)
		}
		problems[s] = append(problems[s], f)
	}
	for _, s := range d.written() {
		if len(problems[s]) > 0 && s.words > 0 {
			job := d.job(Repair, s, take(s.notes, d.noteWords), s.budget)
			job.Problems = problems[s]
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// nearest breaks a tie in favour of the section least worked on.
func (d *Draft) nearest(text string) *section {
	terms := wording.Terms(text)
	fit := func(s *section) float64 {
		own := s.Title + " " + s.Guidance + " " + join(s.blocks)
		return (0.01 + wording.Shared(terms, wording.Terms(own))) / float64(1+s.calls)
	}
	return slices.MaxFunc(d.written(), func(a, b *section) int { return cmp.Compare(fit(a), fit(b)) })
}

// Resize returns the next job that brings the length into range, if there is
// one: the worst overrun rewritten, or more text from passages not yet used.
func (d *Draft) Resize() (Job, bool) {
	words, sections := d.Words(), d.written()
	if most := d.demands.MaxWords; most > 0 && words > most {
		s := slices.MaxFunc(sections, func(a, b *section) int { return (a.words - a.budget) - (b.words - b.budget) })
		return d.job(Shorten, s, take(s.notes, d.noteWords), s.budget), true
	}
	lacking := d.demands.MinWords - words
	if lacking <= 0 {
		return Job{}, false
	}
	for _, s := range sections {
		if s.missedItsNotes() {
			return d.job(Write, s, s.notes, s.budget), true
		}
	}
	ask := max(lacking+lacking/4, 60)
	if most := d.demands.MaxWords; most > 0 {
		ask = min(ask, (lacking+most-words)/2)
	}
	if len(d.passages) == 0 {
		s := slices.MinFunc(sections, func(a, b *section) int { return cmp.Or(a.calls-b.calls, a.words-b.words) })
		return d.job(Grow, s, nil, min(ask, max(s.budget, defaultAsked))), true
	}
	unused := d.unused()
	if len(unused) == 0 {
		return Job{}, false
	}
	home := richest(unused)
	unused = slices.DeleteFunc(unused, func(p *passage) bool { return p.home != home })
	return d.job(Grow, home, take(unused, min(d.noteWords, max(ask*3/2, longestPassage))), ask), true
}

// missedItsNotes reports a first reply that is a stray sentence about something else.
func (s *section) missedItsNotes() bool {
	var notes []string
	for _, p := range s.notes {
		notes = append(notes, p.text)
	}
	return s.calls == 1 && s.words < min(wordsOf(s.notes)/5, 20) && wording.Shared(wording.Terms(join(s.blocks)), wording.Terms(strings.Join(notes, " "))) < 0.5
}

// unused lists the passages that have most to add. First come those never
// offered, unless the document says the same already; then those that a call
// was given and passed over; then the rest of those never offered.
func (d *Draft) unused() []*passage {
	const told = 0.7
	var texts []string
	for _, s := range d.sections {
		texts = append(texts, join(s.blocks))
	}
	said := wording.Terms(strings.Join(texts, "\n"))
	var fresh, passedOver, echoes []*passage
	for _, p := range d.passages {
		switch isTold := wording.Shared(p.terms, said) >= told; {
		case p.offered == 0 && !isTold:
			fresh = append(fresh, p)
		case p.offered == 0:
			echoes = append(echoes, p)
		case p.offered < 3 && !isTold:
			passedOver = append(passedOver, p)
		}
	}
	if len(fresh) > 0 {
		return fresh
	}
	if len(passedOver) > 0 {
		slices.SortStableFunc(passedOver, func(a, b *passage) int { return a.offered - b.offered })
		return passedOver
	}
	return echoes
}

// richest is the home of the most words among passages.
func richest(passages []*passage) *section {
	words := map[*section]int{}
	best := passages[0].home
	for _, p := range passages {
		if words[p.home] += p.words / (1 + p.offered); words[p.home] > words[best] {
			best = p.home
		}
	}
	return best
}
