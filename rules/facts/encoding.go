package facts

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const byteOrderMark = "\ufeff"

// An Encoding is the WHATWG name, such as windows-1252, of the encoding of files that are not Unicode.
// The empty one takes them for GB18030 if they look like it.
type Encoding string

// Validate refuses a name that is not known.
func (e Encoding) Validate() error {
	if _, err := e.legacy(); err != nil {
		return fmt.Errorf("there is no encoding %q; write a WHATWG name, such as windows-1252, gb18030, big5, shift_jis or euc-kr", string(e))
	}
	return nil
}

func (e Encoding) legacy() (encoding.Encoding, error) {
	return htmlindex.Get(cmp.Or(string(e), "gb18030"))
}

// Decode returns the text of a file saved as UTF-8, UTF-16, UTF-32 or GB18030, less any byte order mark.
func Decode(data []byte) (string, error) {
	text, _, err := Encoding("").Decode(data)
	return text, err
}

// Decode returns the text of a file saved as UTF-8, UTF-16, UTF-32 or in this encoding, less any byte order mark. Guessed says that it took the file for GB18030.
func (e Encoding) Decode(data []byte) (text string, guessed bool, err error) {
	if wide := wideEncoding(data); wide != nil {
		decoded, err := wide.NewDecoder().Bytes(data)
		if err != nil || bytes.HasSuffix(decoded, []byte("\ufffd")) {
			return "", false, errors.New("the file looks like UTF-16 or UTF-32 but is cut short or damaged; save it as UTF-8")
		}
		data = decoded
	}
	if at := bytes.IndexByte(data, 0); at >= 0 {
		return "", false, fmt.Errorf("line %d holds a NUL byte, so this is not a text file; save it as UTF-8 or exclude it", lineOf(data, at))
	}
	if !utf8.Valid(data) {
		guessed = e == ""
		data, err = e.decodeLegacy(data)
	}
	return strings.TrimLeft(string(data), byteOrderMark), guessed && err == nil, err
}

func (e Encoding) decodeLegacy(data []byte) ([]byte, error) {
	form, err := e.legacy()
	if err != nil {
		return nil, e.Validate()
	}
	decoded, err := form.NewDecoder().Bytes(data)
	switch at := bytes.IndexRune(decoded, utf8.RuneError); {
	case e == "" && (err != nil || at >= 0 || !isMostlyGB2312(data)):
		return nil, fmt.Errorf(`line %d is not UTF-8, UTF-16 or GB18030; save the file as UTF-8, or name its encoding in sluice.toml, as in encoding = "windows-1252"`, lineOf(data, firstInvalid(data)))
	case err != nil || at >= 0:
		return nil, fmt.Errorf("line %d is not valid %s; save the file as UTF-8, or correct the setting encoding", lineOf(decoded, max(at, 0)), e)
	}
	return decoded, nil
}

// Encode saves text as another file was saved: in its encoding, and with its byte order mark.
func Encode(text string, like []byte) ([]byte, error) { return Encoding("").Encode(text, like) }

// Encode is like the function [Encode], for a file that may be in this encoding. It fails on a character that the file's encoding lacks.
func (e Encoding) Encode(text string, like []byte) (_ []byte, err error) {
	form := unicode.UTF8
	if wide := wideEncoding(like); wide != nil {
		form = wide
	} else if !utf8.Valid(like) {
		form, err = e.legacy()
	}
	if err != nil {
		return nil, e.Validate()
	}
	if mark, err := form.NewEncoder().Bytes([]byte(byteOrderMark)); err == nil && bytes.HasPrefix(like, mark) {
		text = byteOrderMark + text
	}
	return form.NewEncoder().Bytes([]byte(text))
}

// wideEncoding treats a byte order mark as a character like any other.
func wideEncoding(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case len(data)%2 != 0 || bytes.IndexByte(data, 0) < 0:
		return nil
	}
	// Without a mark, UTF-16 shows in its spaces and line ends, each beside a zero byte.
	var little, big int
	for i := 0; i < len(data); i += 2 {
		switch string(data[i : i+2]) {
		case "\x00\x00":
			return nil
		case "\n\x00", " \x00":
			little++
		case "\x00\n", "\x00 ":
			big++
		}
	}
	switch {
	case little > 4*big:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case big > 4*little:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// isMostlyGB2312 reports whether text is mostly in the common rows of GB 2312:
// nearly any bytes are valid GB18030, Latin-1 and Big5 among them.
func isMostlyGB2312(data []byte) bool {
	var common, rare int
	for i := 0; i+1 < len(data); i++ {
		lead, trail := data[i], data[i+1]
		switch {
		case lead < utf8.RuneSelf:
			continue
		case '0' <= trail && trail <= '9':
			i += 2 // This is a four-byte character, which no other encoding imitates.
		case trail >= 0xA1 && (0xA1 <= lead && lead <= 0xA3 || 0xB0 <= lead && lead <= 0xD7):
			common++
		default:
			rare++
		}
		i++
	}
	return common >= 4*rare
}

func firstInvalid(data []byte) int {
	at := 0
	for {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size <= 1 {
			return at
		}
		at += size
	}
}

func lineOf(data []byte, offset int) int {
	return 1 + bytes.Count(data[:offset], []byte("\n"))
}
