// Package terminal writes results and progress for people to read.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"sluice.example/sluice/engine/internal/report"
)

// A style is an ANSI attribute.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// A screen is an output, which may be a terminal.
type screen struct {
	io.Writer
	live   bool
	colour bool
	fd     int
}

func newScreen(out io.Writer) screen {
	s := screen{Writer: out}
	if file, ok := out.(*os.File); ok {
		s.fd = int(file.Fd())
		s.live = term.IsTerminal(s.fd) && os.Getenv("TERM") != "dumb"
	}
	s.colour = s.live && os.Getenv("NO_COLOR") == ""
	return s
}

func (s screen) paint(st style, text string) string {
	if !s.colour || text == "" {
		return text
	}
	return "\x1b[" + string(st) + "m" + text + "\x1b[0m"
}

func (s screen) printf(format string, args ...any) { fmt.Fprintf(s, format, args...) }

// Line makes text from a document, model or guest safe to print as part of one line.
func Line(text string) string { return report.Printable(withoutCommands(text)) }

// withoutCommands spoils what a CI runner would take for a command anywhere in a line.
func withoutCommands(text string) string {
	if !strings.Contains(text, "##") {
		return text
	}
	return strings.NewReplacer("##[", "## [", "##vso[", "## vso[").Replace(text)
}

// Path is [Line] for a file's name at the start of a line, where :: would open a CI runner's command.
func Path(name string) string {
	if name = Line(name); strings.HasPrefix(strings.TrimSpace(name), "::") {
		return "./" + name
	}
	return name
}

// Lines is [Line] for text of several lines. It marks each further line, so that none can pass for one of ours.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = Line(lines[i])
	}
	return strings.Join(lines, "\n    | ")
}

// Count writes "1 file" or "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Raw leaves text as it is for a file or a pipe, and makes it safe for a terminal.
func Raw(out io.Writer, text string) string {
	if !newScreen(out).live {
		return text
	}
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = Line(strings.TrimSuffix(lines[i], "\r"))
	}
	return strings.Join(lines, "\n")
}

// Clear wipes a terminal, and leaves anything else alone.
func Clear(out io.Writer) {
	if s := newScreen(out); s.live {
		s.printf("\x1b[H\x1b[2J")
	}
}
