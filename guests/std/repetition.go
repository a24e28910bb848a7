package main

import (
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/guests/sdk"
)

var repetition = sdk.Checker{
	Name:        "repetition",
	Description: "The text does not loop, say a paragraph twice, or paste its sources back",
	Facts:       []string{"paragraphs"},
	Params: `{"type":"object","additionalProperties":false,"properties":{
		"min_words":{"type":"integer","minimum":1,"default":15,"description":"The shortest paragraph that may not be said twice"},
		"max_repeated":{"type":"number","minimum":0,"maximum":1,"default":0.35,
			"description":"The share of the text that may repeat earlier passages"},
		"max_copied":{"type":"number","minimum":0,"maximum":1,"default":0.6,
			"description":"The share of the text that may stand word for word in the context"}}}`,
	Check: eachDocument(repetitionArgs{MinWords: 15, MaxRepeated: 0.35, MaxCopied: 0.6}, checkRepetition),
}

type repetitionArgs struct {
	MinWords    int     `json:"min_words"`
	MaxRepeated float64 `json:"max_repeated"`
	MaxCopied   float64 `json:"max_copied"`
}

const (
	passageWords = 8  // Shorter runs recur in any honest text.
	leastShared  = 30 // Below this many words, a share means little.
)

func checkRepetition(pass *sdk.Pass, doc *sdk.Document, args repetitionArgs) ([]sdk.Finding, error) {
	s := newStream(doc.Paragraphs)
	findings := loops(s)
	if len(findings) == 0 {
		findings = saidTwice(s, args.MinWords)
	}
	if len(findings) == 0 {
		findings = slices.Concat(repeated(s, args.MaxRepeated), fewWords(s))
	}
	return append(findings, copied(s, pass.Context, args.MaxCopied)...), nil
}

// loops finds a word, phrase or sentence said several times running.
func loops(s *stream) (findings []sdk.Finding) {
	const leastWords = 10
	lastPair := newPlaces(len(s.tokens))
	for i := 1; i < len(s.tokens); i++ {
		// A loop's period is the distance back to the same two words.
		pair := mix(s.tokens[i-1].hash) + s.tokens[i].hash
		slot := lastPair.slot(pair)
		previous := *slot
		*slot = i
		if previous == 0 {
			continue
		}
		period, from, to := i-previous, previous-1, i
		for to < len(s.tokens) && s.tokens[to].hash == s.tokens[to-period].hash && s.runsOn(to) {
			to++
		}
		times := (to - from) / period
		isOften := times >= 5 || times >= 3 && weigh(s.tokens[from:from+min(period, 16)]) >= 4*wordWeight
		if isOften && weigh(s.tokens[from:to]) >= leastWords*wordWeight && !isData(s.text(from, from+period)) {
			findings = append(findings, at(s.paragraphs[s.tokens[from].paragraph], sdk.Finding{
				Message: fmt.Sprintf("%s is said %d times in a row", excerpt(s.text(from, from+period)), times),
				Actual:  fmt.Sprintf("%d times", times), Expected: "once", Suggestion: "Say it once, and go on to something new",
			}))
			i = to
		} else if to-i > 64 { // The limit keeps the scan linear.
			i = to - 1
		}
	}
	return findings
}

func isData(text string) bool {
	return strings.Trim(text, "0123456789abcdefABCDEFx .,:-") == "" && strings.ContainsAny(text, "0123456789")
}

func saidTwice(s *stream, minWords int) (findings []sdk.Finding) {
	hashes, weights := make([]uint64, len(s.paragraphs)), make([]int, len(s.paragraphs))
	for _, t := range s.tokens {
		hashes[t.paragraph] = hashes[t.paragraph]*hashPrime + mix(t.hash)
		weights[t.paragraph] += int(t.weight)
	}
	lines := map[uint64]int{}
	for i, p := range s.paragraphs {
		if weights[i] < minWords*wordWeight {
			continue
		}
		first, seen := lines[hashes[i]]
		if !seen {
			lines[hashes[i]] = p.Line
			continue
		}
		findings = append(findings, at(p, sdk.Finding{
			Message: fmt.Sprintf("the paragraph %s repeats the one at line %d", excerpt(p.Text), first),
			Actual:  "said again", Expected: "said once", Suggestion: "Remove it, or say something new here",
		}))
	}
	return findings
}

func repeated(s *stream, limit float64) []sdk.Finding {
	ends := newPlaces(len(s.tokens))
	return overlap(s, limit, "repeats earlier passages", "Remove what was said before, or say something new here", func(w window) bool {
		end := ends.slot(w.hash)
		if *end == 0 {
			*end = w.to
		}
		return *end <= w.from
	})
}

func copied(s *stream, sources []*sdk.Document, limit float64) []sdk.Finding {
	if len(sources) == 0 {
		return nil
	}
	passages := map[uint64]bool{}
	var paths []string
	for _, source := range sources {
		paths = append(paths, source.Path)
		for w := range newStream(source.Paragraphs).windows(passageWords) {
			passages[w.hash] = true
		}
	}
	if len(paths) > 3 {
		paths = []string{"its sources"}
	}
	findings := overlap(s, limit, "is copied word for word from "+strings.Join(paths, " or "), "Say the same facts in your own words",
		func(w window) bool { return passages[w.hash] })
	for i := range findings {
		findings[i].Kind = "copied"
	}
	return findings
}

// overlap measures the share of the text that lies in known passages. Past
// the limit, it reports the worst paragraphs, enough of them to get back under.
func overlap(s *stream, limit float64, fault, advice string, known func(window) bool) (findings []sdk.Finding) {
	shares := make([]int, len(s.paragraphs))
	total, counted := 0, 0
	for w := range s.windows(passageWords) {
		if known(w) {
			for _, t := range s.tokens[max(w.from, counted):w.to] {
				shares[t.paragraph] += int(t.weight)
				total += int(t.weight)
			}
			counted = w.to
		}
	}
	allowed := max(int(limit*float64(s.weight)), leastShared*wordWeight)
	if total <= allowed {
		return nil
	}
	worst := make([]int, len(shares))
	for i := range worst {
		worst[i] = i
	}
	slices.SortStableFunc(worst, func(a, b int) int { return shares[b] - shares[a] })
	actual := fmt.Sprintf("%d%%", (100*total+s.weight-1)/s.weight)
	for _, i := range worst[:min(len(worst), 20)] {
		if total <= allowed {
			break
		}
		total -= shares[i]
		findings = append(findings, at(s.paragraphs[i], sdk.Finding{
			Message: fmt.Sprintf("%s of the text %s, as in %s", actual, fault, excerpt(s.paragraphs[i].Text)),
			Actual:  actual, Expected: fmt.Sprintf("at most %.0f%%", 100*limit), Suggestion: advice,
		}))
	}
	slices.SortStableFunc(findings, byPlace)
	return findings
}

// fewWords finds a stretch that shuffles a handful of words.
func fewWords(s *stream) []sdk.Finding {
	const stretch, fewest = 100, 10
	for from := 0; from+stretch <= len(s.tokens); from += stretch / 2 {
		distinct := make([]uint64, 0, fewest+1)
		for _, t := range s.tokens[from : from+stretch] {
			if !slices.Contains(distinct, t.hash) {
				distinct = append(distinct, t.hash)
			}
			if len(distinct) > fewest {
				break
			}
		}
		if len(distinct) <= fewest {
			return []sdk.Finding{at(s.paragraphs[s.tokens[from].paragraph], sdk.Finding{
				Message: fmt.Sprintf("%d words in a row use only %d different ones", stretch, len(distinct)),
				Actual:  fmt.Sprint(len(distinct)), Expected: fmt.Sprintf("more than %d", fewest), Suggestion: "Write real sentences here",
			})}
		}
	}
	return nil
}
