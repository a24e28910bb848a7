package facts

import (
	"strings"

	"github.com/yuin/goldmark/v2/text"
)

// openAdmonition reads MkDocs's `!!! note "Title"`, `??? note` and `=== "Tab"`,
// whose bodies are indented by four.
func openAdmonition(at opening) *dialectBlock {
	marker, rest, _ := strings.Cut(at.line, " ")
	switch marker {
	case "!!!", "???", "???+":
		if rest == "" || !isLetter(rest[0]) && rest[0] != '"' {
			return nil
		}
	case "===", "===+", "===!":
		if !strings.HasPrefix(rest, `"`) {
			return nil
		}
	default:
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
	from := len(at.line) - len(rest)
	for from < len(at.line) && isAlnumOr(at.line[from], "-_.") {
		from++
	}
	to := len(at.line)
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
