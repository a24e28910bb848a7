package pattern

import (
	"slices"
	"sync"

	"github.com/coregx/ahocorasick"

	"sluice.example/sluice/rules/internal/prose"
)

// An Index looks for the literals of many sets in one pass. The zero value is ready, and it is safe for concurrent use.
type Index struct {
	mu   sync.Mutex
	sets []*Set
	// built is nil until the first search after a set is added.
	built *automaton
}

type automaton struct {
	*ahocorasick.Automaton
	owners [][]owner // This has, for each key, the patterns that it stands for.
}

type owner struct {
	set     *Set
	pattern int
	// startsWord says that the key is of no use inside a word.
	startsWord bool
}

// A hit is a place where a pattern's key stands.
type hit struct{ at, pattern int }

func (x *Index) add(s *Set) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.sets, x.built = append(x.sets, s), nil
}

func (x *Index) automaton() (_ *automaton, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.built != nil {
		return x.built, nil
	}
	a, numbers := &automaton{}, map[string]int{}
	var keys []string
	for _, s := range x.sets {
		for i, p := range s.patterns {
			for _, key := range p.keys {
				n, known := numbers[key]
				if !known {
					n, numbers[key] = len(keys), len(keys)
					keys, a.owners = append(keys, key), append(a.owners, nil)
				}
				a.owners[n] = append(a.owners[n], owner{s, i, p.atStart && !p.options.InWords})
			}
		}
	}
	if len(keys) > 0 {
		a.Automaton, err = ahocorasick.NewBuilder().AddStrings(keys).Build()
	}
	if err == nil {
		x.built = a
	}
	return x.built, err
}

// hits returns the hits of one set, in order. The first call for a text finds the hits of every set.
func (x *Index) hits(text *prose.Text, s *Set) ([]hit, error) {
	a, err := x.automaton()
	if err != nil || a.Automaton == nil {
		return nil, err
	}
	bySet, _ := text.Memo(a, func() any { return a.search(text.String()) }).(map[*Set][]hit)
	return bySet[s], nil
}

func (a *automaton) search(text string) map[*Set][]hit {
	bySet := map[*Set][]hit{}
	for _, m := range a.FindAllOverlapping(fold(text)) {
		for _, o := range a.owners[m.PatternID] {
			if !o.startsWord || !InWord(text, m.Start) {
				bySet[o.set] = append(bySet[o.set], hit{m.Start, o.pattern})
			}
		}
	}
	for _, hits := range bySet {
		slices.SortFunc(hits, func(a, b hit) int { return a.at - b.at })
	}
	return bySet
}
