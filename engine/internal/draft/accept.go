package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

const (
	// A paragraph repeats when this share of its phrases has been said.
	repeatShare = 0.6
	// A sentence of a loose retelling needs this share of its terms in the source.
	supportShare = 0.34
)

// Accept keeps as much of a reply as its job allows. A reply with nothing to keep changes no text.
func (d *Draft) Accept(job Job, reply Reply) {
	p := job.piece
	switch {
	case job.Kind == Sort:
		d.sort(job, reply.Text)
		return
	case p == nil:
		d.acceptFree(job, reply)
		return
	case job.Kind == Repair || job.Kind == Shorten:
		p.mends, p.problems, p.shorten = p.mends+1, nil, 0
	case p.text == "":
		p.tries++
	default:
		p.recasts, d.idle = p.recasts+1, d.idle+1
	}
	text, refusal := d.vet(job, reply)
	switch {
	case refusal != "":
		p.refusal = refusal
	case job.Kind == Shorten && len(text) >= len(p.text):
	case p.text == "" || job.Kind == Repair || job.Kind == Shorten || p.copied(text) < p.copied(p.text):
		p.text, d.idle = text, min(d.idle, 0)
	}
}

func (d *Draft) vet(job Job, reply Reply) (text, refusal string) {
	if job.piece.manner == closely {
		return faithfulPart(job, reply)
	}
	blocks, refusal := d.unsaid(job, reply), "the reply said nothing new"
	if job.piece.manner < unsourced || len(d.passages) > 0 && !slices.ContainsFunc(job.Problems, isRemark) {
		blocks, refusal = supported(blocks, job)
	}
	if text = join(withoutLoneLeads(blocks)); proseWords("#\n\n"+text) == 0 {
		return "", cmp.Or(refusal, "the reply said nothing new")
	}
	return text, ""
}

// faithfulPart returns the longest run of a reply's sentences that says what the source does.
func faithfulPart(job Job, reply Reply) (text, refusal string) {
	const mostSentences = 6
	line, whole := sentenceOf(reply.Text, job.Source)
	sentences := wording.Sentences(line)
	for length := min(len(sentences), mostSentences); length > 0; length-- {
		for from := 0; from+length <= min(len(sentences), mostSentences); from++ {
			last := sentences[from+length-1]
			text = line[strings.Index(line, sentences[from]) : strings.LastIndex(line, last)+len(last)]
			why := wording.Drift(text, job.piece.source)
			switch isLast := from+length == len(sentences); {
			case why != "":
			case (job.Kind == Tidy || job.Kind == Repeat) && !wording.InOrder(text, job.Source):
				why = "it changes the order"
			case isLast && reply.Cut && !whole, !isEnded(text) && job.Kind != Repeat:
				why = "the reply was no whole sentence"
			case strings.Count(text, "<") > strings.Count(job.Source, "<"), strings.Count(text, "](") != strings.Count(job.Source, "]("):
				why = "its markup is not the source's"
			default:
				return text, ""
			}
			refusal = cmp.Or(refusal, why)
		}
	}
	// It has said every word, and only changed the markup or gone on.
	if job.Kind == Repeat && wording.Opens(line, job.Source) && !strings.Contains(job.Source, "<") {
		return job.Source, ""
	}
	return "", cmp.Or(refusal, "the reply was empty")
}

// Spoiled reports whether the start of a reply is already enough, or past saving.
func (j Job) Spoiled(start string) bool {
	switch words := api.CountWords(start); {
	case j.Kind == Sort:
		return false
	case j.piece == nil || j.piece.manner != closely:
		return words > 2*j.Words+100
	case words > 2*j.Words+20:
		return true
	}
	text, whole := sentenceOf(start, j.Source)
	if whole || chatterStart().MatchString(text) {
		return whole
	}
	if old := j.piece.text; old != "" && j.Kind != Repair && j.Kind != Shorten && j.piece.copied(text) >= j.piece.copied(old) {
		return true // it is as much a copy as the text that it would replace
	}
	// The last words may be the start of a phrase, and an open backquote that of code.
	fields := strings.Fields(text)
	if text = strings.Join(fields[:max(len(fields)-1, 0)], " "); strings.Count(text, "`")%2 == 1 || len(fields) < 3 {
		return false
	}
	return wording.Gain(text, j.piece.source) != "" && wording.Gain(strings.Join(fields[:len(fields)-3], " "), j.piece.source) != ""
}

// supported drops each sentence that its source does not bear out, and any code: the source's own is carried over.
func supported(blocks []facts.Block, job Job) (kept []facts.Block, refusal string) {
	terms := wording.Terms(job.Source + " " + job.Title)
	for _, b := range blocks {
		if b.Kind != facts.ParagraphBlock && b.Kind != facts.ListItemBlock {
			continue
		}
		marker := itemMarker().FindString(b.Source)
		own := &block{}
		for _, sentence := range wording.Sentences(b.Source[len(marker):]) {
			if invented := wording.Invention(sentence, job.Source); invented != "" {
				refusal = fmt.Sprintf("it adds %q", invented)
			} else if job.piece.manner != translated && wording.Shared(wording.Terms(sentence), terms) < supportShare {
				refusal = "too many of its words are not the source's"
			} else {
				own.pieces = append(own.pieces, &piece{text: sentence})
			}
		}
		if b.Source = marker + own.prose(); own.pieces != nil {
			kept = append(kept, b)
		}
	}
	return kept, refusal
}

func (d *Draft) acceptFree(job Job, reply Reply) {
	s := job.section
	blocks := withoutLoneLeads(d.unsaid(job, reply))
	if s.calls++; proseWords("#\n\n"+join(blocks)) == 0 {
		s.misses++
		return
	}
	ownPassage(blocks, unsourced).settle(s)
}

// ownPassage holds text that is its own source.
func ownPassage(blocks []facts.Block, manner manner) *passage {
	p := &passage{}
	for _, b := range blocks {
		p.add(&block{item: b.Kind == facts.ListItemBlock, from: b.Line, pieces: []*piece{{manner: manner, source: b.Source, text: b.Source}}})
	}
	return p
}

// unsaid returns the blocks of a reply that the rest of the document does not say.
func (d *Draft) unsaid(job Job, reply Reply) []facts.Block {
	said := map[string]bool{}
	for _, p := range d.pieces() {
		if p != job.piece && p.text != "" {
			for _, phrase := range append(wording.Phrases(p.text), p.text) {
				said[phrase] = true
			}
		}
	}
	return slices.DeleteFunc(reply.blocks(job), func(block facts.Block) bool { return repeats(block, said) })
}

func join(blocks []facts.Block) string {
	var out strings.Builder
	for i, block := range blocks {
		if i > 0 && block.Kind == facts.ListItemBlock && blocks[i-1].Kind == facts.ListItemBlock {
			out.WriteString("\n")
		} else if i > 0 {
			out.WriteString("\n\n")
		}
		out.WriteString(block.Source)
	}
	return out.String()
}

// repeats reports whether a block says what has been said, and if not, adds it to that.
func repeats(block facts.Block, said map[string]bool) bool {
	phrases, own, count := wording.Phrases(block.Source), map[string]bool{}, 0
	if block.Kind != facts.ParagraphBlock && block.Kind != facts.ListItemBlock { // code and tables are repetitive by nature
		phrases = []string{block.Source}
	}
	for _, phrase := range phrases {
		if said[phrase] || own[phrase] {
			count++
		}
		own[phrase] = true
	}
	if len(phrases) < 4 && endsInColon(block.Source) { // "For example:" may lead to many things
		return false
	}
	if float64(count) >= repeatShare*float64(len(phrases)) {
		return true
	}
	for phrase := range own {
		said[phrase] = true
	}
	return false
}

// withoutLoneLeads drops a closing "such as:" whose list or code has gone.
func withoutLoneLeads(blocks []facts.Block) []facts.Block {
	for len(blocks) > 0 && endsInColon(blocks[len(blocks)-1].Source) && len(wording.Phrases(blocks[len(blocks)-1].Source)) < 25 {
		blocks = blocks[:len(blocks)-1]
	}
	return blocks
}
