package facts

import (
	"fmt"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// MaxSize is the size in bytes of the largest file that [Parse] reads.
const MaxSize = 8 << 20

const (
	maxDepth      = 200     // This counts nested blocks or inlines.
	maxTableCells = 250_000 // This limit is for each file.
)

// ErrTooLarge refuses a file of more than [MaxSize] bytes.
var ErrTooLarge error = sizeError(MaxSize)

type sizeError int

func (e sizeError) Error() string {
	return fmt.Sprintf("the file is larger than the limit of %d MiB; split it or exclude it", e>>20)
}

func (sizeError) Is(target error) bool { return target == ErrTooLarge }

// SizeLimit returns the most bytes that a file of this name may have, and the error for more, which matches [ErrTooLarge].
// A source that is converted may be mostly pictures.
func SizeLimit(name string) (int64, error) {
	if IsConverted(name) {
		return 8 * MaxSize, sizeError(8 * MaxSize)
	}
	return MaxSize, ErrTooLarge
}

// A limitError is raised as a panic, since goldmark's hooks cannot fail.
type limitError struct{ error }

func refuse(format string, args ...any) { panic(limitError{fmt.Errorf(format, args...)}) }

func recoverLimit(err *error) {
	switch r := recover().(type) {
	case nil:
	case limitError:
		*err = r.error
	default:
		*err = fmt.Errorf("the Markdown parser failed (%v); please report this file", r)
	}
}

// ration returns the result of a scan from start, or -1 for a failure. Failures are rationed, since
// many unclosed tags, each scanned to the end, would take quadratic time.
func (s *parseState) ration(start, end int) int {
	if end >= 0 {
		return end
	}
	s.wasted += ^end - start
	if s.wasted > 1<<20+32*len(s.text) {
		refuse("too many tags or braces are never closed; close or escape them")
	}
	return -1
}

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
