package config

import (
	_ "embed"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"time"

	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
)

// descriptions has a line "Type.key text" for each key. A test keeps it whole.
//
//go:embed keys.txt
var descriptions string

type schema = map[string]any

// Schema returns a JSON Schema for the configuration, made from the types that it is decoded into.
// jsonschema.For reads only json tags, and refuses a type that holds itself, as a stage does.
func Schema() []byte {
	definitions := schema{}
	root := objectSchema(reflect.TypeFor[Config](), definitions)
	root["$schema"], root["title"], root["definitions"] = "http://json-schema.org/draft-07/schema#", FileName, definitions
	data, _ := json.MarshalIndent(root, "", "  ") // It holds only plain values.
	return append(data, '\n')
}

func typed(kinds ...string) schema {
	if len(kinds) == 1 {
		return schema{"type": kinds[0]}
	}
	return schema{"type": kinds}
}

func either(choices ...schema) schema { return schema{"anyOf": choices} }

// schemaOf follows [decode].
func schemaOf(t reflect.Type, definitions schema) schema {
	scalar := typed("string", "number", "boolean")
	define := func(name string) schema {
		if definitions[name] == nil {
			definitions[name] = true // A stage holds stages.
			definitions[name] = objectSchema(t, definitions)
		}
		return schema{"$ref": "#/definitions/" + name}
	}
	switch t {
	case reflect.TypeFor[time.Duration](), reflect.TypeFor[Size]():
		return typed("string", "number")
	case reflect.TypeFor[Thinking]():
		return typed("boolean", "string")
	case reflect.TypeFor[workflow.Vars]():
		return schema{"type": "object", "additionalProperties": scalar}
	case reflect.TypeFor[rules.Encodings]():
		return either(typed("string"), schema{"type": "object", "additionalProperties": typed("string")})
	case reflect.TypeFor[workflow.Items]():
		return either(typed("string"), schema{"type": "array", "items": scalar})
	case reflect.TypeFor[workflow.Mode]():
		return schema{"enum": []workflow.Mode{workflow.Write, workflow.Sections, workflow.Tools}}
	case reflect.TypeFor[rules.Severity]():
		return schema{"enum": []rules.Severity{rules.Error, rules.Warning, rules.Info, rules.Off}}
	case reflect.TypeFor[rules.Spec]():
		return either(typed("string"), define("rule"))
	case reflect.TypeFor[rules.Failure]():
		return either(typed("string"), objectSchema(t, definitions))
	case reflect.TypeFor[workflow.Spec]():
		return define("stage")
	case reflect.TypeFor[[]workflow.Spec]():
		return schema{"type": "array", "items": schemaOf(t.Elem(), definitions)}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem(), definitions)
	case reflect.Struct:
		return objectSchema(t, definitions)
	case reflect.Map:
		return schema{"type": "object", "additionalProperties": schemaOf(t.Elem(), definitions)}
	case reflect.Slice:
		return either(typed("string"), schema{"type": "array", "items": schemaOf(t.Elem(), definitions)})
	case reflect.Int:
		return schema{"type": "integer", "minimum": 0}
	case reflect.Float64:
		return schema{"type": "number", "minimum": 0}
	case reflect.Bool:
		return typed("boolean")
	case reflect.String:
		return typed("string")
	default:
		return schema{}
	}
}

func objectSchema(t reflect.Type, definitions schema) schema {
	properties := schema{}
	for name, field := range fieldsOf(t) {
		property := schemaOf(field.Type, definitions)
		if least, err := strconv.Atoi(field.Tag.Get("min")); err == nil {
			property["minimum"] = least
		}
		if choices := strings.Fields(field.Tag.Get("oneof")); len(choices) > 0 {
			property["enum"] = choices
		}
		_, text, _ := strings.Cut("\n"+descriptions, "\n"+t.String()+"."+name+" ")
		property["description"], _, _ = strings.Cut(text, "\n")
		properties[name] = property
	}
	return schema{"type": "object", "properties": properties, "additionalProperties": false}
}
