package draft

import (
	"cmp"
	"math"
	"slices"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/rules/api"
)

// A Kind is what a job asks for.
type Kind string

// The kinds of job.
const (
	// Sort asks which of the Choices a note belongs under.
	Sort Kind = "sort"
	// These ask for a source's sentence again: in other words, as a note made whole, without a phrase, barely changed, and unchanged.
	Reword Kind = "reword"
	Expand Kind = "expand"
	Recast Kind = "recast"
	Tidy   Kind = "tidy"
	Repeat Kind = "repeat"
	// Retell asks for a source's paragraph, freely.
	Retell Kind = "retell"
	// Write and Grow ask for text that has no source.
	Write Kind = "write"
	Grow  Kind = "grow"
	// Shorten and Repair ask for a paragraph or sentence again, shorter or without its Problems.
	Shorten Kind = "shorten"
	Repair  Kind = "repair"
)

// ladder lists the jobs that one model gets for a piece, each when the last has failed.
func (p *piece) ladder() []Kind {
	switch {
	case p.manner >= unsourced:
		return nil
	case p.manner != closely:
		return []Kind{Retell, Retell}
	case p.isNote():
		return []Kind{Expand, Tidy, Repeat}
	}
	return []Kind{Reword, Repeat}
}

// isNote reports a source that is no whole sentence.
func (p *piece) isNote() bool {
	first, _ := utf8.DecodeRuneInString(p.source)
	return unicode.IsLower(first) || !isEnded(p.source)
}

const (
	copiedRun  = 8 // words
	mostAsked  = 400
	mostMisses = 2
	// firstRecasts is how often a copied sentence is asked for again before the gate has objected.
	firstRecasts = 2
	// mostIdle is how many calls in a row may leave a copy as it was.
	mostIdle = 8
)

// A Job is one model call.
type Job struct {
	Kind            Kind
	Title, Guidance string
	// Source is the text to work from, and Words is how many to ask for.
	Source string
	Words  int
	// Avoid is the phrase of a copied sentence that a Recast is to do without.
	Avoid string
	// Problems are the gate's findings against the last text.
	Problems []api.Finding
	Choices  []Choice
	// Try counts the earlier calls of this kind for the same text. Model counts from 0.
	Try, Model int

	section *section
	piece   *piece
	passage *passage
	choices []*section
}

// A Choice is a section that a note may go in.
type Choice struct{ Title, Guidance string }

func (d *Draft) job(kind Kind, p *piece, try, model int) Job {
	s := p.passage.home
	return Job{
		Kind: kind, Title: s.Title, Guidance: s.Guidance, Source: p.source, Words: api.CountWords(p.source),
		Try: try, Model: min(model, d.Models-1), section: s, piece: p,
	}
}

// Next returns the next job, until none would make the draft better. Like jobs
// come together, since the server keeps the start of the last prompt.
func (d *Draft) Next() (Job, bool) {
	for {
		for _, next := range []func() (Job, bool){d.place, d.untold, d.unmended, d.unwritten, d.copied} {
			if job, ok := next(); ok {
				return job, true
			}
		}
		if !d.resize() {
			return d.grow()
		}
	}
}

func (d *Draft) untold() (Job, bool) {
	open := slices.DeleteFunc(d.pieces(), func(p *piece) bool { return p.text != "" || p.tries >= d.Models*len(p.ladder())*(1+d.retries) })
	if len(open) == 0 {
		return Job{}, false
	}
	round := func(p *piece) int { return p.tries / len(p.ladder()) }
	kind := func(p *piece) Kind { return p.ladder()[p.tries%len(p.ladder())] }
	order := []Kind{Expand, Reword, Retell, Tidy, Repeat}
	p := slices.MinFunc(open, func(a, b *piece) int {
		return cmp.Or(round(a)-round(b), slices.Index(order, kind(a))-slices.Index(order, kind(b)))
	})
	if p.manner != closely {
		return d.job(Retell, p, p.tries, round(p)), true
	}
	return d.job(kind(p), p, round(p), round(p)), true
}

func (d *Draft) unmended() (Job, bool) {
	for _, p := range d.pieces() {
		if p.problems == nil && p.shorten == 0 {
			continue
		}
		job := d.job(Repair, p, p.mends, p.mends)
		if job.Problems = p.problems; p.shorten > 0 {
			job.Kind, job.Words = Shorten, p.shorten
		}
		if p.manner >= unsourced {
			job.Source = p.text + d.notesFor(p.problems)
		}
		return job, true
	}
	return Job{}, false
}

// unwritten is for a document with no sources.
func (d *Draft) unwritten() (Job, bool) {
	for _, s := range d.written() {
		if len(d.Sources) == 0 && s.misses < d.Models && s.words() == 0 {
			return d.freeJob(Write, s, d.target()/len(d.written())), true
		}
	}
	return Job{}, false
}

func (d *Draft) freeJob(kind Kind, s *section, words int) Job {
	return Job{Kind: kind, Title: s.Title, Guidance: s.Guidance, Words: min(max(words, 1), mostAsked), Try: s.calls, Model: min(s.misses, d.Models-1), section: s}
}

// grow lengthens a document with no sources, while that still works.
func (d *Draft) grow() (Job, bool) {
	words, misses, calls := d.Words(), 0, 0
	for _, s := range d.written() {
		if misses, calls = misses+s.misses, calls+s.calls; s.words() == 0 {
			return Job{}, false
		}
	}
	lacking := d.Demands.MinWords - words
	if len(d.Sources) > 0 || lacking <= 0 || misses >= mostMisses*d.Models || calls >= (1+d.retries)*(2*len(d.sections)+d.Demands.MinWords/usualSection) {
		return Job{}, false
	}
	ask := max(lacking+lacking/4, 60)
	if most := d.Demands.MaxWords; most > 0 {
		ask = min(ask, (lacking+most-words)/2)
	}
	s := slices.MinFunc(d.written(), func(a, b *section) int { return cmp.Or(a.calls-b.calls, a.words()-b.words()) })
	job := d.freeJob(Grow, s, min(ask, max(d.target()/len(d.written()), usualSection)))
	job.Model = misses / mostMisses
	return job, true
}

func (d *Draft) copiedShare() float64 {
	_, spots := d.layOut()
	copied, all := 0, 0
	for _, spot := range spots {
		if all += api.CountWords(spot.prose()); spot.passage.path != "" {
			source := spot.source()
			for _, p := range spot.pieces {
				source += p.twins
			}
			copied += wording.Copied(spot.prose(), source, copiedRun)
		}
	}
	return float64(copied) / float64(max(all, 1))
}

// copied asks for the longest copied sentence again, while too much of the document is a copy.
func (d *Draft) copied() (Job, bool) {
	size := func(p *piece) int { return p.copied(p.text) }
	open := slices.DeleteFunc(d.pieces(), func(p *piece) bool { return p.manner > loosely || p.recasts >= d.recasts || size(p) == 0 })
	if d.copiedShare() <= d.copyAim || len(open) == 0 || d.idle >= mostIdle {
		return Job{}, false
	}
	p := slices.MinFunc(open, func(a, b *piece) int { return cmp.Or(a.recasts-b.recasts, cmp.Compare(size(b), size(a))) })
	if p.manner == loosely {
		return d.job(Retell, p, p.tries+p.recasts, d.recasts-firstRecasts), true
	}
	job := d.job(Recast, p, p.recasts, d.recasts-firstRecasts)
	job.Source, job.Avoid = p.text, wording.Lifted(p.text, p.source+p.twins, copiedRun, p.recasts)
	return job, true
}

// resize takes a passage in or out, or marks a paragraph to shorten, and reports whether it did.
func (d *Draft) resize() bool {
	words, most := d.Words(), cmp.Or(d.Demands.MaxWords, math.MaxInt32)
	if words < d.Demands.MinWords {
		p := d.spare(most - words)
		if p != nil {
			p.used = true
		}
		return p != nil
	} else if words <= most {
		return false
	}
	spare := slices.DeleteFunc(slices.Clone(d.passages), func(p *passage) bool { return p.home == nil || len(p.home.passages) < 2 })
	if len(spare) > 0 {
		slices.Reverse(spare)
		p := slices.MinFunc(spare, func(a, b *passage) int { return cmp.Compare(a.score, b.score) })
		p.settle(nil)
		p.asked = -1 // it does not come back
		return true
	}
	pieces := slices.DeleteFunc(d.pieces(), func(p *piece) bool { return p.text == "" || p.mends > d.retries })
	if len(pieces) == 0 {
		return false
	}
	p := slices.MaxFunc(pieces, func(a, b *piece) int { return api.CountWords(a.text) - api.CountWords(b.text) })
	own := api.CountWords(p.text)
	if p.shorten = max(own-(words-d.target()), own/8, 1); p.manner == closely && len(p.passage.home.passages) == 1 && p.passage.words > own {
		p.shorten, p.text, p.tries, p.refusal = 0, "", math.MaxInt32, "the document would be too long"
	}
	return true
}
