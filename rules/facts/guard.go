package facts

import (
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// guardDepth opens nothing. It runs before each parser that can nest.
func guardDepth(at opening) *dialectBlock {
	if len(at.pc.OpenedBlocks()) > maxDepth {
		refuse("lists or quotes nest more than %d deep; flatten them", maxDepth)
	}
	return nil
}

// tableGuard counts cells before the table extension makes them: it pads
// every row to the header's width, so a small file can ask for gigabytes.
type tableGuard struct{}

func (tableGuard) Transform(node *ast.Paragraph, _ text.Reader, pc parser.Context) {
	state, lines := stateOf(pc), node.Source()
	for i := 1; i < len(lines); i++ {
		row := state.text[lines[i].Start:lines[i].Stop]
		if strings.TrimLeft(row, "|-: \t\n") != "" || !strings.Contains(row, "|") {
			continue
		}
		columns := strings.Count(strings.Trim(row, "| \t\n"), "|") + 1
		state.tableCells += columns * (len(lines) - i)
		if state.tableCells > maxTableCells {
			refuse("the tables have more than %d cells; split the file", maxTableCells)
		}
		return
	}
}
