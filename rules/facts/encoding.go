package facts

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// ByteOrderMark makes a file's bytes read as UTF-8, whatever its [Encoding].
const ByteOrderMark = "\ufeff"

// An Encoding is the WHATWG name, such as windows-1252, of the encoding of a file that has no byte order mark. The empty one is UTF-8.
type Encoding string

// Validate refuses a name that is not known.
func (e Encoding) Validate() error {
	_, _, err := e.of(nil)
	return err
}

// byteOrderMarks has UTF-32 before UTF-16, since one of their marks starts with the other.
var byteOrderMarks = []struct {
	mark string
	form encoding.Encoding
}{
	{ByteOrderMark, unicode.UTF8},
	{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// of returns the encoding of a file, and its byte order mark if it has one. Nothing is guessed from the file's text.
func (e Encoding) of(data []byte) (form encoding.Encoding, mark string, err error) {
	for _, known := range byteOrderMarks {
		if bytes.HasPrefix(data, []byte(known.mark)) {
			return known.form, known.mark, nil
		}
	}
	if form, err = htmlindex.Get(cmp.Or(string(e), "utf-8")); err != nil {
		err = fmt.Errorf("there is no encoding %q; write a WHATWG name, such as windows-1252, gb18030, big5, shift_jis or euc-kr", string(e))
	}
	return form, "", err
}

// Decode returns the text of a file that is UTF-8 or has a byte order mark, less that mark.
func Decode(data []byte) (string, error) { return Encoding("").Decode(data) }

// Decode returns the text of a file, less any byte order mark.
func (e Encoding) Decode(data []byte) (string, error) {
	const advice = "save the file as UTF-8, or name its encoding in sluice.toml, as in encoding = %q"
	form, _, err := e.of(data)
	if err != nil {
		return "", err
	}
	if form != unicode.UTF8 || !utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
		data, _ = form.NewDecoder().Bytes(data) // It marks what it cannot decode.
		if at := bytes.IndexRune(data, utf8.RuneError); at >= 0 {
			return "", fmt.Errorf("line %d is not valid %s; "+advice, lineOf(data, at), form, "gb18030")
		}
	}
	if at := bytes.IndexByte(data, 0); at >= 0 {
		return "", fmt.Errorf("line %d holds a NUL byte, so this is not a text file; exclude it, or "+advice, lineOf(data, at), "utf-16le")
	}
	return strings.TrimLeft(string(data), ByteOrderMark), nil
}

// Encode returns text in the encoding of the file like, with that file's byte order mark. It fails on a character that
// the encoding lacks.
func (e Encoding) Encode(text string, like []byte) ([]byte, error) {
	form, mark, err := e.of(like)
	if err != nil {
		return nil, err
	}
	data, err := form.NewEncoder().String(text)
	return []byte(mark + data), err
}

func lineOf(data []byte, offset int) int {
	return 1 + bytes.Count(data[:offset], []byte("\n"))
}
