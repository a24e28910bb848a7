// Package source turns the files that people write from, such as Word documents and PDFs, into Markdown.
//
// To add a format:
//
//  1. Write its function in a new file, as subtitles.go does, and give it a row in [formats]. The function can emit
//     [facts.Landmark] lines, so that reports cite a page or a time.
//  2. Add its extension to [facts.IsConverted], or to [facts.IsPacked] if its files are not text. A test checks that
//     facts knows every extension in formats, but not the reverse.
//  3. If [plain] refuses the format by its signature, as it does Rich Text, remove that case.
//  4. Add a row to the table of sources in docs/write.md.
//
// A file that cannot be read is refused with the cause and the next step. A part that is passed over gets a note.
package source

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

var errTooMuchText = fmt.Errorf("it has more text than the limit of %d MiB; split it", facts.MaxSize>>20)

// A format is a kind of file that is converted.
type format struct {
	// extensions are in lower case, the usual one first.
	extensions []string
	// signatures are how such a file may start, in lower case. They identify one that comes with no name.
	signatures []string
	read       func(file) (markdown string, err error)
}

var formats = []format{
	{[]string{".docx"}, []string{"pk\x03\x04"}, readWord},
	{[]string{".pdf"}, []string{"%pdf-"}, readPDF},
	{[]string{".html", ".htm"}, []string{"<!doctype html", "<html"}, readHTML},
	{[]string{".eml"}, nil, readEmail},
	{[]string{".srt"}, nil, readSubtitles},
	{[]string{".vtt"}, []string{"webvtt"}, readSubtitles},
}

// A file is what a format's function is given.
type file struct {
	*Reader
	name string
	data []byte
	// text decodes the data, for a format that does not name its own encoding.
	text func() (string, error)
}

// note tells the user of a part that is not read.
func (f file) note(format string, args ...any) {
	if f.Note != nil {
		f.Note(f.name + ": " + fmt.Sprintf(format, args...))
	}
}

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

// Text is a [rules.Converter].
func (r *Reader) Text(name string, data []byte, decode func([]byte) (string, error)) (string, error) {
	f := file{r, name, data, func() (string, error) { return plain(data, decode) }}
	i := slices.IndexFunc(formats, func(f format) bool { return slices.Contains(f.extensions, strings.ToLower(path.Ext(name))) })
	if i < 0 {
		return f.text()
	}
	once, _ := r.texts.LoadOrStore(name+rules.Digest(data), sync.OnceValues(func() (string, error) {
		switch text, err := formats[i].read(f); {
		case err != nil:
			return "", err
		case len(text) > facts.MaxSize:
			return "", errTooMuchText
		case strings.TrimSpace(facts.WithoutLandmarks(name, text)) == "":
			return "", errors.New("it has no text; if its words are in pictures or are drawn by a script, save them as text first")
		default:
			return strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\x00", "")) + "\n", nil
		}
	}))
	return once.(func() (string, error))()
}

// Close frees the PDF reader.
func (r *Reader) Close() { r.pdf.close() }

// Extension returns the extension that suits a file which came with no name.
func Extension(data []byte) string {
	start := strings.ToLower(strings.TrimLeft(string(data[:min(len(data), 64)]), "\ufeff \t\r\n"))
	for _, f := range formats {
		if slices.ContainsFunc(f.signatures, func(signature string) bool { return strings.HasPrefix(start, signature) }) {
			return f.extensions[0]
		}
	}
	return ".txt"
}

// plain decodes a text file. Some encodings take any bytes, so it first refuses what is known to be no text.
func plain(data []byte, decode func([]byte) (string, error)) (string, error) {
	switch {
	case bytes.HasPrefix(data, []byte("%PDF-")):
		return "", errors.New("it is a PDF; give its name the extension .pdf")
	case bytes.HasPrefix(data, []byte(`{\rtf`)):
		return "", unsupported("Rich Text")
	}
	text, err := decode(data)
	if kind := http.DetectContentType(data); err != nil && !strings.HasPrefix(kind, "text/") {
		return "", unsupported("not a text file (" + kind + ")")
	}
	return text, err
}

func unsupported(what string) error {
	list := "text"
	for _, f := range formats[:len(formats)-1] {
		list += ", " + f.extensions[0]
	}
	last := formats[len(formats)-1].extensions[0]
	return fmt.Errorf("it is %s; Sluice reads %s and %s, so save or export it as one of those", what, list, last)
}
