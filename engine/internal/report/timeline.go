package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

type stageView struct {
	Stage
	journal.History
	// Bar is the stage on the timeline, and Marks its calls.
	Bar   bar
	Marks []bar
	Tries []attemptView
}

// A bar's place is in per cent.
type bar struct {
	Left, Width float64
	Took, Title string
}

type attemptView struct {
	journal.Attempt
	Verdict rules.Status
	Changes []change
}

// A change is one file against the attempt before. The first attempt adds every line.
type change struct {
	Path   string
	Lines  []diffLine
	Counts map[string]int // These count the lines of each kind, whether or not they are shown.
	First  bool
}

type diffLine struct{ Kind, Text string }

// A clock has the spans in which something ran, in order and apart. It leaves out the rest, such as the night between
// a run and its resumption.
type clock []journal.Span

func newClock(histories map[string]*journal.History) (c clock) {
	var spans []journal.Span
	for _, h := range histories {
		spans = append(spans, h.Calls...)
		for _, a := range h.Attempts {
			spans = append(spans, journal.Span{Began: a.Time.Add(-10 * time.Millisecond), Took: 10 * time.Millisecond})
		}
	}
	slices.SortFunc(spans, func(a, b journal.Span) int { return a.Began.Compare(b.Began) })
	for _, s := range spans {
		if last := len(c) - 1; last >= 0 && s.Began.Sub(c[last].Began) < c[last].Took+5*time.Second {
			c[last].Took = max(c[last].Took, s.Began.Sub(c[last].Began)+s.Took)
		} else {
			c = append(c, s)
		}
	}
	return c
}

func (c clock) bar(from, to time.Time, title string) bar {
	var start, end, total time.Duration
	for _, s := range c {
		start += min(max(from.Sub(s.Began), 0), s.Took)
		end += min(max(to.Sub(s.Began), 0), s.Took)
		total += s.Took
	}
	share := func(d time.Duration) float64 { return float64(10_000*d/max(total, 1)) / 100 }
	return bar{share(start), share(end - start), roughly(end - start), title}
}

func (r Report) stageViews(m Material) (views []stageView) {
	const mostMarks = 300
	c, detailed := newClock(m.History), r.Detailed()
	for _, s := range r.Stages {
		if !slices.Contains(detailed, s.Name) {
			continue
		}
		v := stageView{Stage: s}
		if h := m.History[s.Name]; h != nil && len(h.Attempts)+len(h.Calls) > 0 {
			v.History, v.Bar = *h, c.bar(h.Began, h.Ended, "")
		}
		for _, call := range v.Calls[:min(len(v.Calls), mostMarks)] {
			v.Marks = append(v.Marks, c.bar(call.Began, call.Began.Add(call.Took), fmt.Sprint(Printable(call.Purpose), ", ", roughly(call.Took))))
		}
		earlier := map[string][]byte{}
		for _, a := range v.History.Attempts {
			try := attemptView{Attempt: a, Verdict: rules.Verdict(a.Results)}
			for _, name := range slices.Sorted(maps.Keys(a.Files)) {
				if !slices.Contains(s.Outputs, name) || m.isPrivate(name) {
					continue
				}
				if c := compare(m.Encoding.Of(name), name, earlier[name], a.Files[name]); c.Lines != nil {
					try.Changes = append(try.Changes, c)
				}
				earlier[name] = a.Files[name]
			}
			v.Tries = append(v.Tries, try)
		}
		views = append(views, v)
	}
	return views
}

func compare(encoding facts.Encoding, name string, before, after []byte) change {
	const mostLines = 400
	was, _ := encoding.Decode(before) // What is not text shows as empty.
	now, _ := encoding.Decode(after)
	c := change{Path: name, Counts: map[string]int{}, First: before == nil}
	lines := strings.Split(string(diff.Diff("a", []byte(facts.UnixLines(was)), "b", []byte(facts.UnixLines(now)))), "\n")
	for _, line := range lines[min(4, len(lines)):] { // The first four lines are headers.
		kind := map[string]string{"+": "added", "-": "removed", " ": "same", "@": "gap"}[line[:min(len(line), 1)]]
		if kind == "" {
			continue
		} else if kind == "gap" {
			line = " ⋯"
		}
		c.Counts[kind]++
		if len(c.Lines) < mostLines {
			c.Lines = append(c.Lines, diffLine{kind, line[1:]})
		} else if len(c.Lines) == mostLines {
			c.Lines = append(c.Lines, diffLine{"gap", "⋯"})
		}
	}
	return c
}
