package sdk

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Each call starts from the same state, in which encoding/json would spend longer
// learning these types than most checkers take. So requests and findings are
// read and written without reflection. Tests hold this to the library.

var errBadRequest = errors.New("the request is not the JSON that the ABI gives")

// A reader of JSON panics with errBadRequest.
type reader struct{ rest string }

func (r *reader) peek() byte {
	for r.rest != "" && r.rest[0] <= ' ' {
		r.rest = r.rest[1:]
	}
	if r.rest == "" {
		return 0
	}
	return r.rest[0]
}

func (r *reader) accept(word string) (found bool) {
	if r.peek() != word[0] {
		return false
	} else if len(word) == 1 {
		r.rest = r.rest[1:]
		return true
	}
	r.rest, found = strings.CutPrefix(r.rest, word)
	return found
}

func (r *reader) expect(ok bool) {
	if !ok {
		panic(errBadRequest)
	}
}

// each calls read for each element between two brackets. Null has none.
func (r *reader) each(opener, closer string, read func()) {
	if r.accept("null") {
		return
	}
	r.expect(r.accept(opener))
	for first := true; !r.accept(closer); first = false {
		r.expect(first || r.accept(","))
		read()
	}
}

func (r *reader) object(read func(key string)) {
	r.each("{", "}", func() {
		key := r.text()
		r.expect(r.accept(":"))
		read(key)
	})
}

func (r *reader) text() (text string) {
	if r.peek() != '"' {
		r.expect(r.accept("null"))
		return ""
	}
	end, escaped := 1+max(0, strings.IndexByte(r.rest[1:], '"')), false
	if at := strings.IndexByte(r.rest[:end], '\\'); at >= 0 {
		end = at
	}
	for ; end < len(r.rest) && r.rest[end] != '"'; end++ {
		if r.rest[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	r.expect(end < len(r.rest))
	text = r.rest[1:end]
	if escaped {
		var err error
		text, err = strconv.Unquote(r.rest[:end+1])
		if err != nil { // JSON has two escapes that Go lacks
			r.expect(json.Unmarshal([]byte(r.rest[:end+1]), &text) == nil)
		}
	}
	r.rest = r.rest[end+1:]
	return text
}

func (r *reader) value() any {
	switch next := r.peek(); {
	case next == '"':
		return r.text()
	case next == '{':
		table := map[string]any{}
		r.object(func(key string) { table[key] = r.value() })
		return table
	case next == '[':
		list := []any{}
		r.each("[", "]", func() { list = append(list, r.value()) })
		return list
	case r.accept("null"):
		return nil
	case r.accept("true"), r.accept("false"):
		return next == 't'
	}
	rest := strings.TrimLeft(r.rest, "+-.0123456789eE")
	number, err := strconv.ParseFloat(r.rest[:len(r.rest)-len(rest)], 64)
	r.rest = rest
	r.expect(err == nil)
	return number
}

// whole reads a number, and spares the short plain ones that lines and columns are the work of parsing a float.
func (r *reader) whole() (n int) {
	r.peek()
	end := 0
	for ; end < min(9, len(r.rest)) && '0' <= r.rest[end] && r.rest[end] <= '9'; end++ {
		n = 10*n + int(r.rest[end]-'0')
	}
	if end > 0 && end < len(r.rest) && (r.rest[end] == ',' || r.rest[end] == '}') {
		r.rest = r.rest[end:]
		return n
	}
	number, _ := r.value().(float64)
	return int(number)
}

// record reads an object. Targets holds each of the keys, and after it where its value goes.
func (r *reader) record(targets ...any) {
	r.object(func(key string) {
		var target any
		for i := 0; i < len(targets); i += 2 {
			if targets[i] == key {
				target = targets[i+1]
				break
			}
		}
		switch into := target.(type) {
		case *string:
			*into = r.text()
		case *int:
			*into = r.whole()
		case *bool:
			*into, _ = r.value().(bool)
		case *map[string]any:
			*into, _ = r.value().(map[string]any)
		case *any:
			*into = r.value()
		case func():
			into()
		default:
			r.value()
		}
	})
}

func quote(text string) string {
	out := append(make([]byte, 0, len(text)+2), '"')
	for _, r := range text {
		if r < ' ' || r == '"' || r == '\\' {
			out = append(out, '\\', 'u', '0', '0', "0123456789abcdef"[r>>4], "0123456789abcdef"[r&0xf])
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return string(append(out, '"'))
}
