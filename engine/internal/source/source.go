// Package source turns the files that people write from, such as Word documents and PDFs, into Markdown.
//
// Each format has a file of its own, and a case in [Reader.convert] and [facts.IsConverted]. What cannot be read is refused
// with its cause and a way on, and a part that is passed over is told.
package source

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// mostUnpacked is how many bytes a part of a packed file may have.
const mostUnpacked = 64 << 20

var errTooMuchText = fmt.Errorf("it has more text than the limit of %d MiB; split it", facts.MaxSize>>20)

// A Reader converts sources, and remembers their text. It is safe for concurrent use.
type Reader struct {
	// CacheDir keeps the compiled PDF reader, unless it is empty.
	CacheDir string
	// Note is told, once, of each part of a source that is not read. It may be nil.
	Note func(text string)

	// texts has a function that returns the text, by a file's name and digest.
	texts sync.Map
	pdf   pdfReader
}

type decoder = func([]byte) (string, error)

// Text is a [rules.Converter].
func (r *Reader) Text(name string, data []byte, decode decoder) (string, error) {
	if !facts.IsConverted(name) {
		return plain(data, decode)
	}
	once, _ := r.texts.LoadOrStore(name+rules.Digest(data), sync.OnceValues(func() (string, error) {
		text, err := r.convert(name, data, decode)
		switch data = nil; {
		case err != nil:
			return "", err
		case len(text) > facts.MaxSize:
			return "", errTooMuchText
		case strings.TrimSpace(facts.WithoutLandmarks(name, text)) == "":
			return "", errors.New("it has no text; if its words are in pictures or are drawn by a script, save them as text first")
		}
		return strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\x00", "")) + "\n", nil
	}))
	return once.(func() (string, error))()
}

func (r *Reader) convert(name string, data []byte, decode decoder) (string, error) {
	note := func(format string, args ...any) {
		if r.Note != nil {
			r.Note(name + ": " + fmt.Sprintf(format, args...))
		}
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".docx":
		return readWord(data)
	case ".pdf":
		return r.pdf.read(data, r.CacheDir, note)
	case ".html", ".htm":
		return readHTML(data)
	case ".eml":
		return readEmail(data, note)
	}
	text, err := plain(data, decode)
	if err != nil {
		return "", err
	}
	return readSubtitles(text)
}

// Close frees the PDF reader.
func (r *Reader) Close() { r.pdf.close() }

// Extension returns the one that suits some bytes which came with no name.
func Extension(data []byte) string {
	start := bytes.ToLower(bytes.TrimLeft(data[:min(len(data), 64)], "\ufeff \t\r\n"))
	for signature, extension := range map[string]string{"%pdf-": ".pdf", "pk\x03\x04": ".docx", "<!doctype html": ".html", "<html": ".html", "webvtt": ".vtt"} {
		if bytes.HasPrefix(start, []byte(signature)) {
			return extension
		}
	}
	return ".txt"
}

// plain decodes a file that is not converted. Some encodings take any bytes, so it first refuses what is known to be no text.
func plain(data []byte, decode decoder) (string, error) {
	const wayOn = "Sluice reads text, .docx, .pdf, .html, .eml, .srt and .vtt, so save or export it as one of those"
	switch {
	case bytes.HasPrefix(data, []byte("%PDF-")):
		return "", errors.New("it is a PDF; give its name the extension .pdf")
	case bytes.HasPrefix(data, []byte(`{\rtf`)):
		return "", errors.New("it is Rich Text; " + wayOn)
	}
	text, err := decode(data)
	if kind := http.DetectContentType(data); err != nil && !strings.HasPrefix(kind, "text/") {
		return "", fmt.Errorf("it is not a text file (%s); %s", kind, wayOn)
	}
	return text, err
}

// table returns rows as a Markdown table, with the first as its header.
func table(rows [][]string) string {
	var out strings.Builder
	width := 0
	for _, row := range rows {
		width = max(width, len(row))
	}
	for i, row := range rows {
		if i == 0 { // Markdown drops the cells that the header lacks.
			row = append(row, make([]string, width-len(row))...)
		}
		for _, cell := range row {
			out.WriteString("| " + strings.ReplaceAll(squeeze(cell), "|", `\|`) + " ")
		}
		if out.WriteString("|\n"); i == 0 {
			out.WriteString(strings.Repeat("|---", width) + "|\n")
		}
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// joinLines joins a line to the one that it goes on from: with a space, except beside Chinese.
func joinLines(above, line string) string {
	last, _ := utf8.DecodeLastRuneInString(above)
	first, _ := utf8.DecodeRuneInString(line)
	isWide := func(r rune) bool {
		return unicode.Is(unicode.Han, r) || strings.ContainsRune("，。、；：！？（）", r)
	}
	if above == "" || isWide(last) || isWide(first) {
		return above + line
	}
	return above + " " + line
}

var listItem = wording.Pattern(`^ *(?:-|\d+\.) `)

// joinBlocks parts blocks with an empty line, except the items of a list. An item with none above it is not indented, which would make it code.
func joinBlocks(blocks []string) string {
	var out strings.Builder
	for i, block := range blocks {
		if i == 0 || !listItem().MatchString(blocks[i-1]) || !listItem().MatchString(block) {
			block = "\n" + strings.TrimLeft(block, " ")
		}
		out.WriteString(block + "\n")
	}
	return out.String()
}

// raised marks digits that stand above the line, which would otherwise join the figure before them.
func raised(text string) string {
	if first, _ := utf8.DecodeRuneInString(text); unicode.IsDigit(first) {
		return "^" + text
	}
	return text
}
