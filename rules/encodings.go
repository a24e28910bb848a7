package rules

import (
	"strings"

	"sluice.example/sluice/rules/facts"
)

// Encodings has, by glob, the encoding of the files that have no byte order mark. Of the globs that cover a file, the longest counts.
type Encodings map[string]facts.Encoding

// Of returns a file's encoding. A row, which has been decoded already, and the pipes [Stdin] and [Stdout] are UTF-8.
func (e Encodings) Of(name string) facts.Encoding {
	best := ""
	for glob := range e {
		if (len(glob) > len(best) || len(glob) == len(best) && glob < best) && Covers([]string{glob}, name) {
			best = glob
		}
	}
	if best == "" || facts.IsRow(name) || IsPipe(name, Stdin) || IsPipe(name, Stdout) {
		return ""
	}
	return e[best]
}

// Bytes returns a text as the bytes of a file that will be read as that text.
func (e Encodings) Bytes(name, text string) []byte {
	if e.Of(name) != "" {
		text = facts.ByteOrderMark + strings.TrimPrefix(text, facts.ByteOrderMark)
	}
	return []byte(text)
}

// Replacing is like Bytes, and keeps the encoding and line ends of the file's old bytes if the text can be saved so.
func (e Encodings) Replacing(name, text string, old []byte) []byte {
	encoding := e.Of(name)
	if was, _ := encoding.Decode(old); 2*strings.Count(was, "\r\n") > strings.Count(was, "\n") {
		text = strings.ReplaceAll(facts.UnixLines(text), "\n", "\r\n")
	}
	data, err := encoding.Encode(strings.TrimPrefix(text, facts.ByteOrderMark), old)
	if err != nil {
		return e.Bytes(name, text)
	}
	return data
}
