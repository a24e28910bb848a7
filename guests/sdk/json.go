package sdk

import (
	"encoding/json"
	"errors"
	"reflect"
	"strconv"
	"strings"
)

// A request is read by hand, because encoding/json is slow in WebAssembly. Even when it has learnt the types
// before the first read, std/repetition takes 65% longer with it. Tests hold this reader to that library.

var errBadRequest = errors.New("the request is not the JSON that the ABI gives")

type request struct {
	ABI  int    `json:"abi"`
	Op   string `json:"op"`
	Name string `json:"name"`
	Pass
}

var decodeRequest = decoderFor(reflect.TypeFor[request]())

func readRequest(text string) (q request, err error) {
	defer func() {
		if recover() != nil {
			err = errBadRequest
		}
	}()
	r := &reader{text}
	decodeRequest(r, reflect.ValueOf(&q).Elem())
	r.expect(r.peek() == 0)
	return q, nil
}

// A decoder reads the next value into a variable of one type.
type decoder func(*reader, reflect.Value)

func decoderFor(t reflect.Type) decoder {
	if t == reflect.TypeFor[[]Span]() {
		return func(r *reader, v reflect.Value) { v.Set(reflect.ValueOf(r.spans())) }
	}
	switch t.Kind() {
	case reflect.String:
		return func(r *reader, v reflect.Value) { v.SetString(r.text()) }
	case reflect.Int:
		return func(r *reader, v reflect.Value) { v.SetInt(int64(r.integer())) }
	case reflect.Pointer:
		decode := decoderFor(t.Elem())
		return func(r *reader, v reflect.Value) {
			v.Set(reflect.New(t.Elem()))
			decode(r, v.Elem())
		}
	case reflect.Slice:
		decode, empty := decoderFor(t.Elem()), reflect.MakeSlice(t, 0, 0)
		return func(r *reader, v reflect.Value) {
			v.Set(empty)
			r.each("[", "]", func() {
				n := v.Len()
				v.Grow(1)
				v.SetLen(n + 1)
				decode(r, v.Index(n))
			})
		}
	case reflect.Struct:
		return structDecoder(t)
	}
	return func(r *reader, v reflect.Value) {
		if texts, ok := v.Addr().Interface().(*map[string]string); ok {
			*texts = map[string]string{}
			r.object(func(key string) { (*texts)[key] = r.text() })
		} else if value := reflect.ValueOf(r.value()); value.IsValid() && value.Type().AssignableTo(t) {
			v.Set(value)
		}
	}
}

// structDecoder reads fields by their json tags, and passes over any other key.
func structDecoder(t reflect.Type) decoder {
	type field struct {
		key    string
		index  []int
		decode decoder
	}
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" && key != "-" {
			fields = append(fields, field{key, f.Index, decoderFor(f.Type)})
		}
	}
	return func(r *reader, v reflect.Value) {
		r.object(func(key string) {
			for i := range fields {
				if f := &fields[i]; f.key == key {
					f.decode(r, v.FieldByIndex(f.index))
					return
				}
			}
			r.value()
		})
	}
}

// spans reads the commonest kind of list. With reflection, std/repetition would take 8% longer.
func (r *reader) spans() []Span {
	spans := []Span{}
	r.each("[", "]", func() {
		var s Span
		r.expect(r.accept("{"))
		for first := true; !r.accept("}"); first = false {
			r.expect(first || r.accept(","))
			key := r.text()
			switch r.expect(r.accept(":")); key {
			case "text":
				s.Text = r.text()
			case "line":
				s.Line = r.integer()
			case "column":
				s.Column = r.integer()
			case "depth":
				s.Depth = r.integer()
			case "marker":
				s.Marker = r.text()
			case "quoted":
				s.Quoted, _ = r.value().(bool)
			default:
				r.value()
			}
		}
		spans = append(spans, s)
	})
	return spans
}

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
		if err != nil { // JSON has two escapes that Go lacks.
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

// integer reads a number. It parses no float for a short plain one, such as a line or a column.
func (r *reader) integer() (n int) {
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
