package terminal

import (
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/rivo/uniseg"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// An excerpt is the part of a line around a finding, and the finding's column in it. It is empty if there is no such line.
type excerpt struct {
	text   string
	indent int
}

// excerptsOf returns one for each finding of each result. It reads the files on every core.
func excerptsOf(results []rules.Result, read Reader) [][]excerpt {
	all := make([][]excerpt, len(results))
	size := len(results)/runtime.GOMAXPROCS(0) + 1
	var workers sync.WaitGroup
	for start := 0; start < len(results); start += size {
		workers.Go(func() {
			source := excerpter{read: read}
			for i := start; i < min(start+size, len(results)); i++ {
				for _, f := range results[i].Findings {
					all[i] = append(all[i], source.excerpt(f))
				}
			}
		})
	}
	workers.Wait()
	return all
}

// An excerpter keeps the last file and line that it was asked for, since findings come in order.
type excerpter struct {
	read  Reader
	path  string
	lines []string
	line  []rune
	shown int
}

func (e *excerpter) excerpt(f api.Finding) excerpt {
	const before, after = 30, 45 // These count characters.
	if f.Path != e.path {
		source, _ := e.read(f.Path)
		e.path, e.lines, e.shown = f.Path, slices.AppendSeq(e.lines[:0], strings.SplitSeq(source, "\n")), 0
	}
	if f.Line < 1 || f.Line > len(e.lines) || strings.TrimSpace(e.lines[f.Line-1]) == "" {
		return excerpt{}
	}
	if f.Line != e.shown {
		e.line, e.shown = []rune(e.lines[f.Line-1]), f.Line
	}
	at := min(max(f.Column-1, 0), len(e.line))
	from, to := 0, len(e.line)
	if to > before+after {
		from = max(0, at-before)
		to = min(to, from+before+after)
	}
	left, right := Line(string(e.line[from:at])), Line(string(e.line[at:to]))
	if from > 0 {
		left = "..." + left
	}
	if to < len(e.line) {
		right += "..."
	}
	return excerpt{withoutCommands(left + right), uniseg.StringWidth(left)}
}
