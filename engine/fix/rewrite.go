package fix

import (
	"context"
	"slices"
	"strings"

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// In words: a model is shown a short block whole, and is not trusted to copy more than the longest.
const shortBlock, longestBlock = 30, 400

// rewrite asks a model for each block that holds a finding, the last first so that the others keep their lines.
func (f *file) rewrite(ctx context.Context) error {
	if format := facts.Format(f.name); f.Mend == nil || len(f.open) == 0 || !facts.IsMarkdown(f.name) && format != "text" {
		return nil
	}
	blocks, _ := facts.Blocks(f.text) // A document past the parser's limits has none.
	page := f.newPage(f.text)
	for _, block := range slices.Backward(blocks) {
		for try := 0; try < f.Tries && f.Unasked == nil && api.CountWords(block.Source) <= longestBlock; try++ {
			targets := slices.DeleteFunc(slices.Clone(f.open), func(m Mended) bool {
				return m.Unplaced || m.Path != f.name || m.Line < block.Line || m.Line > block.Line+strings.Count(block.Source, "\n") || page.isBrokenLink(m.Finding)
			})
			if len(targets) == 0 {
				break
			}
			source, err := f.ask(ctx, block, targets, try)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			f.Unasked = err
			if source == "" {
				continue
			}
			kept, err := f.try(ctx, f.with(block, source), targets, true)
			if err != nil {
				return err
			} else if kept {
				block.Source = source
			}
		}
	}
	return nil
}

// ask returns "" for a reply that is no repair of the block.
func (f *file) ask(ctx context.Context, block facts.Block, targets []Mended, try int) (string, error) {
	mending := chat.Mending{Path: f.name, Line: block.Line, Block: block.Source, Try: try, Tries: f.Tries}
	for _, m := range targets {
		mending.Findings = append(mending.Findings, m.Finding)
	}
	// If naming a language is all that code needs, the model is not made to copy it.
	opener, body, _ := strings.Cut(block.Source, "\n")
	opener = strings.TrimRight(opener, " \t")
	if block.Kind == facts.CodeBlock && strings.Trim(opener, "`~ ") == "" {
		_, _, mended, _ := f.judge(ctx, f.with(block, opener+"text\n"+body), targets)
		mending.Language = len(mended) == len(targets)
	}
	// Of a long block of several lines, one is shown if the finding names its words: a small model copies less, and so spoils less.
	lines, at := strings.Split(block.Source, "\n"), targets[0].Line-block.Line
	narrowed := len(lines) > 1 && block.Kind != facts.CodeBlock && api.CountWords(block.Source) > shortBlock &&
		targets[0].Target.Line == targets[0].Line && len(targets[0].Actual) < len(lines[at])/2 && !strings.ContainsAny(targets[0].Actual, "\r\n")
	if narrowed {
		mending.Block, mending.Findings = lines[at], slices.DeleteFunc(mending.Findings, func(f api.Finding) bool { return f.Line != targets[0].Line })
	}
	reply, err := f.Mend(ctx, mending)
	if narrowed && len(reply) < (len(lines[at])+len(block.Source))/2 { // A longer reply is the whole block after all.
		start := facts.NewCursor(lines[at]).Offset(1, targets[0].Target.Column)
		reply = spliced(lines[at], reply, start, min(start+len(targets[0].Actual), len(lines[at])))
		if reply == "" {
			return "", err
		}
		reply = strings.Join(slices.Replace(lines, at, at+1, reply), "\n")
	}
	if mending.Language {
		line, _, _ := strings.Cut(reply, "\n")
		if language := strings.Fields(strings.Trim(line, "`~. ")); len(language) == 1 && api.CountWords(language[0]) == 1 {
			return opener + strings.ToLower(language[0]) + "\n" + body, err
		}
		return "", err
	}
	reply = block.Source[:len(block.Source)-len(strings.TrimLeft(block.Source, " \t"))] + reply
	if !isRepairOf(reply, block, mending.Findings) {
		return "", err
	}
	return reply, err
}

// isRepairOf refuses a reply that would mend a finding by losing the block's content, or by making some up.
func isRepairOf(reply string, block facts.Block, findings []api.Finding) bool {
	const kept = 0.5
	blocks, err := facts.Blocks("\n" + reply + "\n\n# next\n")
	if err != nil || len(blocks) < 2 || blocks[len(blocks)-1].Kind != facts.HeadingBlock || !keepsMarkup(reply, block, findings) {
		return false
	}
	kind := block.Kind
	if kind == facts.UnclosedBlock {
		kind = facts.CodeBlock
	}
	blocks = blocks[:len(blocks)-1]
	if slices.ContainsFunc(blocks, func(b facts.Block) bool { return b.Kind != kind }) || len(blocks) > 1 && kind != facts.ParagraphBlock {
		return false
	}
	if changed := slices.DeleteFunc(strings.Split(block.Source, "\n"), func(row string) bool { return strings.Contains(reply, row) }); kind == facts.TableBlock && len(changed) > len(findings) {
		return false // Rows that trade their cells keep all their words.
	}
	rest, said := block.Source, block.Source
	for _, f := range findings {
		said += " " + f.Suggestion + " " + f.Expected
		if len(f.Actual) < len(block.Source)/2 && f.Actual != "" {
			rest = strings.ReplaceAll(rest, f.Actual, " ")
		}
	}
	terms := wording.Terms(rest)
	if len(terms) >= 4 && wording.Shared(terms, wording.Terms(reply)) < kept {
		return false
	}
	return kind != facts.ParagraphBlock && kind != facts.ListItemBlock || wording.Invention(reply, said) == "" && (len(terms) < 4 || keepsParticulars(reply, rest, findings))
}

// keepsParticulars reports that every figure and piece of code is still there, unless a finding is about it.
func keepsParticulars(reply, source string, findings []api.Finding) bool {
	for _, f := range findings {
		reply += " " + f.Message
	}
	return wording.Invention(source, reply) == ""
}

// with returns the text with a block's source replaced, in the line ends that the block had.
func (f *file) with(block facts.Block, source string) string {
	cursor := facts.NewCursor(f.text)
	last := block.Line + strings.Count(block.Source, "\n")
	from, to := cursor.Offset(block.Line, 1), cursor.Offset(last, 1)+len(block.Source)-strings.LastIndexByte(block.Source, '\n')-1
	line := f.text[from:cursor.Offset(block.Line+1, 1)]
	if strings.TrimRight(line, "\r\n") == line { // It is the last, so the first shows how lines end.
		line = f.text[:cursor.Offset(2, 1)]
	}
	if ending := line[len(strings.TrimRight(line, "\r\n")):]; ending != "" {
		source = strings.ReplaceAll(source, "\n", ending)
	}
	return f.text[:from] + source + f.text[to:]
}
