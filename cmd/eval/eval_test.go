package main

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestADocumentIsScoredByItsPatternsAndSections(t *testing.T) {
	e := expectations{Facts: []string{"tea", "milk"}, Never: []string{"price"}, Under: map[string][]string{"Fixed": {"leak", "lid"}}}
	missed, points := e.score("TEA has a lid and a price.\r\n\r\n**Fixed:**\r\nThe leak.\r\n")
	if want := []string{"Fixed lacks lid", "has price", "lacks milk"}; points != 5 || !slices.Equal(missed, want) {
		t.Errorf("got %q of %d", missed, points)
	}
}

func TestAConstraintBecomesARule(t *testing.T) {
	p := prompt{
		Kinds:     []string{"length_constraints:number_words", "keywords:existence", "language:response_language"},
		Arguments: []constraint{{"relation": "less than", "num_words": 50}, {"keywords": []any{"Tea", "pot"}}, {}},
	}
	want := []rule{
		{"words < 50", "Write fewer than 50 words."},
		{`lower(raw) contains "tea" and lower(raw) contains "pot"`, "Use these words: Tea, pot."},
		{},
	}
	if got := p.rules(); !slices.Equal(got, want) || configOf(p) != nil {
		t.Errorf("got %q", got)
	}
}

func TestAResultIsComputedOnce(t *testing.T) {
	file, calls := filepath.Join(t.TempDir(), "new", "result.json"), 0
	for range 2 {
		got, err := once(file, func() (run, error) {
			calls++
			return run{Calls: 7}, nil
		})
		if err != nil || got.Calls != 7 || calls != 1 {
			t.Errorf("got %+v, %v after %d calls", got, err, calls)
		}
	}
}
