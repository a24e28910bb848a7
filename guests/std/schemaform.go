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
func normalized(schema object, value any) object {
	numbers := map[float64]bool{}
	collectNumbers(value, numbers)
	schema, _ = withExactMultiples(schema, slices.Sorted(maps.Keys(numbers))).(object)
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

// stepKey holds a multipleOf that has been replaced, for the message.
const stepKey = "$comment"

// withExactMultiples copies a schema, and turns each multipleOf into a ban on the numbers that are no multiples.
func withExactMultiples(part any, numbers []float64) any {
	if list, ok := part.([]any); ok {
		list = slices.Clone(list)
		for i := range list {
			list[i] = withExactMultiples(list[i], numbers)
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
			schema[key] = withExactMultiples(inner, numbers)
		}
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
		schema["allOf"] = append(listOf(schema["allOf"]), object{"not": object{"enum": others}, stepKey: "is not a multiple of " + written(step)})
	}
	return schema
}

func written(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

func decimal(n float64) *big.Rat {
	exact, _ := new(big.Rat).SetString(written(n)) // JSON has no number that is not finite.
	return exact
}
