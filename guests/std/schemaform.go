package main

import (
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// normalized returns a schema that the library reads as the standard does, for one value. The library knows only
// one spelling of each draft's address, and divides floats for multipleOf, so that 19.99 is no multiple of 0.01.
// It also ignores format, as the standard allows, though an author who writes one expects it to hold.
func normalized(schema object, value any) object {
	numbers := map[float64]bool{}
	collectNumbers(value, numbers)
	schema, _ = rewritten(schema, slices.Sorted(maps.Keys(numbers))).(object)
	address, _ := schema["$schema"].(string)
	switch _, draft, _ := strings.Cut(strings.TrimSuffix(address, "#"), "://"); draft {
	case "json-schema.org/draft-07/schema":
		schema["$schema"] = "http://" + draft + "#"
	case "json-schema.org/draft/2020-12/schema":
		schema["$schema"] = "https://" + draft
	}
	return schema
}

func collectNumbers(value any, into map[float64]bool) {
	switch v := value.(type) {
	case float64:
		into[v] = true
	case object:
		for _, element := range v {
			collectNumbers(element, into)
		}
	case []any:
		for _, element := range v {
			collectNumbers(element, into)
		}
	}
}

// problemKey holds what is wrong with a value that fails a keyword which has been rewritten.
const problemKey = "x-sluice-problem"

const (
	leapDay = `(\d\d([02468][48]|[2468]0|[13579][26])|([02468][048]|[13579][26])00)-02-29`
	date    = `(\d{4}-((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|` + leapDay + `)`
	clock   = `([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?([Zz]|[+-]\d\d:\d\d)?`
)

// formats has the pattern of each format that is enforced, and what a message calls it.
// A time may lack its offset, since YAML and TOML allow that.
var formats = map[string]struct{ pattern, name string }{
	"date":      {date, "a date such as 2024-12-24"},
	"time":      {clock, "a time such as 09:30:00Z"},
	"date-time": {date + `([Tt ]` + clock + `)`, "a date and time such as 2024-12-24T09:30:00Z"},
	"email":     {`[^@\s]+@[^@\s.]+(\.[^@\s.]+)*`, "an email address"},
	"uri":       {`[A-Za-z][A-Za-z\d+.-]*:\S*`, "an address such as https://example.com"},
	"uuid":      {`[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`, "a UUID"},
}

// rewritten copies a schema. It turns each format into a pattern, and each multipleOf into a ban on the numbers that are no multiples.
func rewritten(part any, numbers []float64) any {
	if list, ok := part.([]any); ok {
		list = slices.Clone(list)
		for i := range list {
			list[i] = rewritten(list[i], numbers)
		}
		return list
	}
	schema, ok := part.(object)
	if !ok {
		return part
	}
	schema = maps.Clone(schema)
	for key, inner := range schema {
		if key != "const" && key != "enum" {
			schema[key] = rewritten(inner, numbers)
		}
	}
	name, _ := schema["format"].(string)
	if format, ok := formats[name]; ok {
		schema["allOf"] = append(listOf(schema["allOf"]), object{"pattern": "^" + format.pattern + "$", problemKey: "is not " + format.name})
	}
	step, ok := schema["multipleOf"].(float64)
	if !ok || step <= 0 {
		return schema
	}
	delete(schema, "multipleOf")
	var others []any
	for _, n := range numbers {
		if !new(big.Rat).Quo(decimal(n), decimal(step)).IsInt() {
			others = append(others, n)
		}
	}
	if others != nil {
		barred := object{"not": object{"enum": others}, problemKey: "is not a multiple of " + written(step)}
		schema["allOf"] = append(listOf(schema["allOf"]), barred)
	}
	return schema
}

func written(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

func decimal(n float64) *big.Rat {
	exact, _ := new(big.Rat).SetString(written(n)) // JSON has no number that is not finite.
	return exact
}
