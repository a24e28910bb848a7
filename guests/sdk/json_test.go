package sdk

import (
	"encoding/json"
	"math/rand"
	"reflect"
	"testing"
	"testing/quick"
)

// fill gives every field that JSON carries a random value, so that a new one cannot be forgotten.
func fill(v reflect.Value, random *rand.Rand) {
	switch v.Kind() {
	case reflect.Struct:
		for field, inner := range v.Fields() {
			if field.Tag.Get("json") != "-" {
				fill(inner, random)
			}
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), random)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), random)
		fill(v.Index(1), random)
	case reflect.Int:
		v.SetInt(random.Int63n(1 << 30))
	case reflect.String:
		text, _ := quick.Value(v.Type(), random)
		v.SetString(text.String() + []string{"", "\"\\\n\x00\u2028</"}[random.Intn(2)])
	default:
		nested := reflect.ValueOf(map[string]any{"a": []any{1.5e-7, nil, true, false, "x", []any{}, map[string]any{}}})
		if !nested.Type().AssignableTo(v.Type()) {
			nested, _ = quick.Value(v.Type(), random)
		}
		v.Set(nested)
	}
}

func TestTheReaderAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for range 50 {
		var want Pass
		fill(reflect.ValueOf(&want).Elem(), random)
		data, _ := json.Marshal(want)
		if got, err := readRequest(string(data)); err != nil || !reflect.DeepEqual(got.Pass, want) {
			t.Fatalf("%s was read as %+v, %v", data, got, err)
		}
		if _, err := readRequest(string(data[:random.Intn(len(data))])); err == nil {
			t.Fatal("a request that was cut short was read")
		}
	}
}
