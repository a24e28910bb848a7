package draft

import (
	"cmp"
	"fmt"
	"slices"

	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/engine/journal"
)

// Trace ties each block of [Draft.Markdown] to its source lines, and lists the chosen sentences that were left out.
func (d *Draft) Trace() (origins []journal.Origin) {
	_, spots := d.layOut()
	for _, spot := range spots {
		if p := spot.passage; p.path != "" {
			origins = append(origins, journal.Origin{Line: spot.line, Source: p.path, From: spot.from, To: spot.to})
		} else if p, b := d.sourceOf(spot.prose()); p != nil {
			origins = append(origins, journal.Origin{Line: spot.line, Source: p.path, From: b.from, To: b.to, Reason: "matched by wording"})
		}
	}
	for _, p := range d.passages {
		for _, b := range p.blocks {
			for _, piece := range b.pieces {
				if p.home != nil && piece.text == "" {
					origins = append(origins, journal.Origin{Source: p.path, From: b.from, To: b.to, Reason: fmt.Sprintf("%.80q: %s", piece.source, piece.refusal)})
				}
			}
		}
	}
	return origins
}

// sourceOf finds the block that a loaded one most likely retells.
func (d *Draft) sourceOf(text string) (*passage, *block) {
	const retold = 0.6
	terms := wording.Terms(text)
	if len(d.passages) == 0 {
		return nil, nil
	}
	p := slices.MaxFunc(d.passages, func(a, b *passage) int {
		return cmp.Compare(wording.Shared(terms, a.terms), wording.Shared(terms, b.terms))
	})
	if wording.Shared(terms, p.terms) < retold {
		return nil, nil
	}
	return p, slices.MaxFunc(p.blocks, func(a, b *block) int {
		return cmp.Compare(wording.Shared(terms, wording.Terms(a.source())), wording.Shared(terms, wording.Terms(b.source())))
	})
}
