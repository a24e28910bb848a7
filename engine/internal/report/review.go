package report

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// A page lays out at most mostReviews documents. Of a source with more lines, it shows only the cited parts.
const mostReviews, mostSourceLines = 20, 400

// A reviewView is one document beside its sources.
type reviewView struct {
	journal.Review
	ID       string
	Doubts   []*sentenceView
	LeftOut  []journal.Origin
	Withheld []journal.Withheld
	Blocks   []blockView
	// Sources has the lines that are shown of each source, by path.
	Sources map[string][]lineView
}

// A blockView is a paragraph, heading, list item, table row or code block.
type blockView struct {
	Class, Marker string
	Sentences     []*sentenceView
}

type sentenceView struct {
	journal.Sentence
	// ID is empty for text that cannot be chosen, such as a heading.
	ID   string
	Bold bool
}

// A partView is a stretch of a sentence that is marked, or that lies between marks.
type partView struct {
	journal.Mark
	IsMark bool
}

// Parts cuts the sentence at its marks.
func (s sentenceView) Parts() (parts []partView) {
	text, done := []rune(s.Text), 0
	for _, m := range s.Marks {
		if end := m.Offset + utf8.RuneCountInString(m.Text); done <= m.Offset && end <= len(text) {
			parts, done = append(parts, partView{Mark: journal.Mark{Text: string(text[done:m.Offset])}}, partView{m, true}), end
		}
	}
	return append(parts, partView{Mark: journal.Mark{Text: string(text[done:])}})
}

// NearestParts cuts the nearest source sentence at the words that it has in the place of marked ones.
func (s sentenceView) NearestParts() []partView {
	source := sentenceView{Sentence: journal.Sentence{Text: s.Nearest}}
	for _, m := range s.Marks {
		if at := strings.Index(s.Nearest, m.Instead); m.Instead != "" && at >= 0 {
			source.Marks = append(source.Marks, journal.Mark{Text: m.Instead, Offset: utf8.RuneCountInString(s.Nearest[:at])})
		}
	}
	slices.SortFunc(source.Marks, func(a, b journal.Mark) int { return a.Offset - b.Offset })
	return source.Parts()
}

// Percent is the score as a reader takes it in.
func (s sentenceView) Percent() string {
	if s.Score == nil {
		return ""
	}
	return fmt.Sprintf("%.0f%%", 100**s.Score)
}

// A lineView has the number 0 if it stands for lines that are not shown. Its classes name the sentences that light it up.
type lineView struct {
	Number        int
	Text, Classes string
}

// reviews lists the writer's reviews, and makes one for each other document whose claims a rule has scored. It leaves
// out a stale stage, whose lines would mislead.
func (r Report) reviews() (views []reviewView) {
	at := map[string]int{} // It has a made view's place, from 1, or -1 if the writer has reviewed the path.
	for _, s := range r.Stages {
		if s.Status == journal.Stale || s.Outdated {
			continue
		}
		for i, review := range s.Reviews() {
			v := reviewView{Review: *review}
			if i == 0 {
				v.LeftOut, v.Withheld = s.LeftOut(), s.Withheld
			}
			isCompared := func(s journal.Sentence) bool { return s.Sources != nil || s.Reason != "" }
			if slices.ContainsFunc(review.Sentences, isCompared) || len(review.Repairs)+len(v.Withheld) > 0 {
				at[review.Path], views = -1, append(views, v)
			}
		}
	}
	for _, c := range r.current() {
		for i, f := range slices.Concat(c.Findings, c.Evidence) {
			if f.Score == nil || at[f.Path] < 0 || c.stage.Status == journal.Stale {
				continue
			} else if at[f.Path] == 0 {
				views = append(views, reviewView{Review: journal.Review{Path: f.Path}})
				at[f.Path] = len(views)
			}
			v := &views[at[f.Path]-1]
			v.Sentences = append(v.Sentences, sentenceOf(f, i < len(c.Findings)))
		}
	}
	return views
}

func sentenceOf(f api.Finding, doubted bool) journal.Sentence {
	s := journal.Sentence{Line: f.Line, Column: f.Column, Text: f.Actual, Kind: f.Kind, Score: f.Score}
	if doubted {
		s.Reason = f.Suggestion
	}
	for place := range strings.SplitSeq(f.Sources, "\n") {
		if colon := strings.LastIndexByte(place, ':'); colon > 0 {
			from, to, _ := strings.Cut(place[colon+1:], "-")
			o := journal.Origin{Source: place[:colon]}
			o.From, _ = strconv.Atoi(from)
			o.To, _ = strconv.Atoi(cmp.Or(to, from))
			s.Sources = append(s.Sources, o)
		}
	}
	return s
}

// layOut cuts the document into blocks, and returns the sentences that can be chosen.
func (v *reviewView) layOut(m Material) (chosen []*sentenceView) {
	known := map[api.Span]journal.Sentence{}
	for _, s := range v.Sentences {
		if at := (api.Span{Text: s.Text, Line: s.Line, Column: s.Column}); known[at].Reason == "" {
			known[at] = s
		}
	}
	text, _ := m.Read(v.Path) // A file that has gone has no lines to show.
	pieces, _ := facts.Pieces(v.Path, text, false)
	for i, p := range pieces {
		if p.Text == "" {
			continue
		}
		if len(v.Blocks) == 0 || p.Block != pieces[i-1].Block {
			v.Blocks = append(v.Blocks, blockOf(p, text))
		}
		s := &sentenceView{Sentence: journal.Sentence{Text: p.Text}, Bold: text[p.Start:p.End] == "**"+p.Text+"**"}
		sentence, ok := known[api.Span{Text: p.Text, Line: p.Line, Column: p.Column}]
		if ok && (p.Kind != facts.Heading || sentence.Score != nil || sentence.Reason != "") && len(chosen) < mostFindings {
			s.Sentence, s.ID = sentence, fmt.Sprint(v.ID, "s", len(chosen))
			chosen = append(chosen, s)
		}
		if s.Reason != "" {
			v.Doubts = append(v.Doubts, s)
		}
		block := &v.Blocks[len(v.Blocks)-1]
		block.Sentences = append(block.Sentences, s)
	}
	slices.SortStableFunc(v.Doubts, func(a, b *sentenceView) int { return journal.ByDoubt(a.Sentence, b.Sentence) })
	return chosen
}

func blockOf(p facts.Piece, text string) blockView {
	switch {
	case p.Kind == facts.Heading, p.Kind == facts.TableHeader:
		return blockView{Class: "heading"}
	case p.Kind == facts.Code, p.Kind == facts.Field:
		return blockView{Class: "code"}
	case p.Item < 0:
		return blockView{}
	}
	if marker := strings.TrimSpace(text[p.Item:p.Block]); len(marker) > 1 {
		return blockView{Class: "item", Marker: marker}
	}
	return blockView{Class: "item", Marker: "•"}
}

func (v *reviewView) addSources(m Material, sentences []*sentenceView) {
	const near = 2 // This counts lines.
	classes, files := map[string]map[int]string{}, map[string][]string{}
	mark := func(o journal.Origin, class string) {
		if classes[o.Source] == nil {
			text, _ := m.ReadSource(o.Source)
			classes[o.Source], files[o.Source] = map[int]string{}, strings.Split(strings.TrimRight(text, "\n"), "\n")
		}
		for line := max(o.From, 1); line <= min(o.To, len(files[o.Source])); line++ {
			classes[o.Source][line] += " " + class
		}
	}
	for _, s := range sentences {
		for i, o := range s.Sources {
			mark(o, s.ID)
			if i == 0 && o.From >= 1 && o.From <= len(files[o.Source]) {
				classes[o.Source][o.From] += " " + s.ID + "-first"
				if s.Nearest == "" { // A rule's finding gives only the lines.
					s.Nearest = nearestSentence(s.Text, files[o.Source][o.From-1:min(max(o.To, o.From), len(files[o.Source]))])
				}
			}
		}
	}
	for _, o := range v.LeftOut {
		mark(o, "untold")
	}
	v.Sources = map[string][]lineView{}
	for path, lines := range files {
		for i, line := range lines {
			shown := len(lines) <= mostSourceLines
			for other := i + 1 - near; other <= i+1+near; other++ {
				shown = shown || classes[path][other] != ""
			}
			if views := v.Sources[path]; shown {
				v.Sources[path] = append(views, lineView{i + 1, fmt.Sprintf("%.4000s", line), classes[path][i+1]})
			} else if len(views) == 0 || views[len(views)-1].Number > 0 {
				v.Sources[path] = append(views, lineView{Text: "⋯"})
			}
		}
	}
}

func nearestSentence(text string, lines []string) (nearest string) {
	pieces, _ := facts.Pieces("lines.txt", strings.Join(lines, "\n"), true)
	terms, most := wording.Terms(text), -1.0
	for _, p := range pieces {
		if shared := wording.Shared(terms, wording.Terms(p.Text)); shared > most {
			nearest, most = fmt.Sprintf("%.300s", p.Text), shared
		}
	}
	return nearest
}

// addReviews lays the documents out. If there are too many, it takes the ones with most to check.
// It also writes the style that lights up each sentence's lines.
func (v *pageView) addReviews(m Material) {
	const lit = ".review:has(#%s:focus) .%[1]s,.review:not(:has(input:focus)):has(#%[1]s:checked) .%[1]s{background:var(--lit)}\n" +
		".review:has(#%[1]s:focus) .%[1]s-first{scroll-snap-align:start}\n"
	if v.Reviews = v.reviews(); len(v.Reviews) > mostReviews {
		slices.SortStableFunc(v.Reviews, func(a, b reviewView) int { return len(b.Review.Doubts()) - len(a.Review.Doubts()) })
		v.Reviews, v.MoreReviews = v.Reviews[:mostReviews], len(v.Reviews)-mostReviews
	}
	style := []byte(pageStyle)
	for i := range v.Reviews {
		review := &v.Reviews[i]
		review.ID = fmt.Sprint("r", i)
		sentences := review.layOut(m)
		review.addSources(m, sentences)
		for _, s := range sentences {
			if len(s.Sources) > 0 {
				style = fmt.Appendf(style, lit, s.ID)
			}
		}
	}
	v.Style = template.CSS(style) //nolint:gosec // The style and each id are ours.
}
