package facts

import (
	"strings"

	"github.com/yuin/goldmark/v2/text"

	"sluice.example/sluice/rules/wording"
)

var admonition = wording.Pattern(`^(?:(?:!!!|\?\?\?\+?) [a-zA-Z"]|===[+!]? ")`)

// openAdmonition reads MkDocs's `!!! note "Title"`, `??? note` and `=== "Tab"`,
// whose bodies are indented by four.
func openAdmonition(at opening) *dialectBlock {
	if !admonition().MatchString(at.line) {
		return nil
	}
	n := &dialectBlock{role: containerRole, indent: at.pc.BlockIndent() + 4}
	if from, to := strings.IndexByte(at.line, '"'), strings.LastIndexByte(at.line, '"'); from+1 < to {
		n.AppendSource(text.NewSegment(at.start+from+1, at.start+to))
	}
	at.reader.AdvanceToEOL()
	return n
}

// openColonFence reads a `:::note Title`, `:::note[Title]` or `:::` line.
// What lies between two of them is ordinary Markdown, so they need no pairing.
func openColonFence(at opening) *dialectBlock {
	if !strings.HasPrefix(at.line, ":::") {
		return nil
	}
	rest := strings.TrimLeft(at.line, ": ")
	from, to := skipAlnumOr(at.line, len(at.line)-len(rest), "-_."), len(at.line)
	if closing := strings.LastIndexByte(at.line, ']'); strings.HasPrefix(at.line[from:], "[") && closing > from {
		from, to = from+1, closing
	} else if strings.HasPrefix(strings.TrimSpace(at.line[from:]), "{") {
		to = from
	}
	n := &dialectBlock{role: containerRole}
	if from < to {
		n.AppendSource(text.NewSegment(at.start+from, at.start+to))
	}
	return n
}
