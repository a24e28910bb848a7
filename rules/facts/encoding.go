package facts

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const byteOrderMark = "\ufeff"

// Decode returns the text of a file saved as UTF-8, UTF-16, UTF-32 or GB18030,
// less any byte order mark. It refuses other encodings rather than guess.
func Decode(data []byte) (string, error) {
	if wide := wideEncoding(data); wide != nil {
		decoded, err := wide.NewDecoder().Bytes(data)
		if err != nil || bytes.HasSuffix(decoded, []byte("\ufffd")) {
			return "", errors.New("the file looks like UTF-16 or UTF-32 but is cut short or damaged; save it as UTF-8")
		}
		data = decoded
	}
	if at := bytes.IndexByte(data, 0); at >= 0 {
		return "", fmt.Errorf("line %d holds a NUL byte, so this is not a text file; save it as UTF-8 or exclude it", lineOf(data, at))
	}
	if !utf8.Valid(data) {
		decoded, ok := fromGB18030(data)
		if !ok {
			return "", fmt.Errorf("line %d is not UTF-8, UTF-16 or GB18030 (it may be Windows-1252, Big5 or Shift JIS); save the file as UTF-8",
				lineOf(data, firstInvalid(data)))
		}
		data = decoded
	}
	return strings.TrimLeft(string(data), byteOrderMark), nil
}

// Encode saves text as another file was saved: in its encoding, and with its byte order mark.
func Encode(text string, like []byte) ([]byte, error) {
	form := unicode.UTF8
	if wide := wideEncoding(like); wide != nil {
		form = wide
	} else if !utf8.Valid(like) {
		form = simplifiedchinese.GB18030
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

// fromGB18030 accepts only text that is mostly in the common GB 2312 rows:
// nearly any bytes are valid GB18030, Latin-1 and Big5 among them.
func fromGB18030(data []byte) ([]byte, bool) {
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
	decoded, err := simplifiedchinese.GB18030.NewDecoder().Bytes(data)
	return decoded, err == nil && common >= 4*rare && !bytes.ContainsRune(decoded, utf8.RuneError)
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
