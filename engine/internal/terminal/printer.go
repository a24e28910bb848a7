// Package terminal writes results and progress for people to read.
package terminal

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"unicode"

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

// A Printer writes to an output, which may be a terminal.
type Printer struct {
	failure atomic.Pointer[error]

	out io.Writer
	fd  int
	// A terminal is live if it can erase a line.
	isTerminal, live, colour bool
}

// NewPrinter returns a printer that buffers nothing between calls.
func NewPrinter(out io.Writer) *Printer {
	p := &Printer{out: out}
	if file, ok := out.(*os.File); ok {
		p.fd = int(file.Fd())
		p.isTerminal = term.IsTerminal(p.fd)
	}
	p.live = p.isTerminal && os.Getenv("TERM") != "dumb"
	p.colour = p.live && os.Getenv("NO_COLOR") == ""
	return p
}

// Write writes bytes as they are.
func (p *Printer) Write(data []byte) (int, error) {
	n, err := p.out.Write(data)
	if err != nil {
		p.failure.CompareAndSwap(nil, new(err))
	}
	return n, err
}

// Err returns the first error of any write, so that one check at the end serves for them all.
func (p *Printer) Err() error {
	if err := p.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// buffered returns a printer for many lines. They reach p, and any failure reaches its Err, by the time that flush returns.
func (p *Printer) buffered() (_ *Printer, flush func()) {
	buffer := bufio.NewWriterSize(p, 32<<10)
	return &Printer{out: buffer, colour: p.colour}, func() { _ = buffer.Flush() }
}

func (p *Printer) printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

func (p *Printer) paint(st style, text string) string {
	if !p.colour || text == "" {
		return text
	}
	return "\x1b[" + string(st) + "m" + text + "\x1b[0m"
}

// Linef writes one line, which [Line] has made safe.
func (p *Printer) Linef(format string, args ...any) {
	p.printf("%s\n", Line(fmt.Sprintf(format, args...)))
}

// Notef writes a message of the program's own, which [Lines] has made safe.
func (p *Printer) Notef(format string, args ...any) {
	p.printf("sluice: %s\n", Lines(fmt.Sprintf(format, args...)))
}

// Fields writes each label that has a value, in a format that takes the two.
func (p *Printer) Fields(format string, fields [][2]string) {
	for _, field := range fields {
		if field[1] != "" {
			p.printf(format, field[0], Lines(field[1]))
		}
	}
}

// Document writes a model's text as it is, except that it may not drive a terminal.
func (p *Printer) Document(text []byte) {
	if p.isTerminal {
		text = bytes.Map(func(r rune) rune {
			if unicode.IsControl(r) && r != '\n' && r != '\t' {
				return unicode.ReplacementChar
			}
			return r
		}, text)
	}
	_, _ = p.Write(text)
}

// Patch writes text as it is to a file or a pipe, and makes each line safe for a terminal.
func (p *Printer) Patch(text string) {
	if !p.live {
		p.printf("%s", text)
		return
	}
	for line := range strings.Lines(text) {
		p.Linef("%s", strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
}

// Clear wipes a terminal, and leaves anything else alone.
func (p *Printer) Clear() {
	if p.live {
		p.printf("\x1b[H\x1b[2J")
	}
}

// Line makes text from a document, model or guest safe to print as part of one line.
func Line(text string) string { return report.Printable(withoutCommands(text)) }

// withoutCommands spoils what a CI runner would take for a command anywhere in a line.
func withoutCommands(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "##[", "## ["), "##vso[", "## vso[")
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
