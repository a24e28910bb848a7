package wasmhost

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"sluice.example/sluice/rules/wording"
)

// schema is nil when anything goes. A $ref is never fetched.
func (e Entry) schema() (*jsonschema.Resolved, error) {
	if len(e.Params) == 0 {
		return nil, nil
	}
	var schema jsonschema.Schema
	if err := boundRefs(e.Params); err != nil || string(e.Params) == "null" {
		return nil, err
	}
	if err := json.Unmarshal(e.Params, &schema); err != nil {
		return nil, err
	}
	return schema.Resolve(nil)
}

func (e Entry) validate(args map[string]any) error {
	resolved, err := e.schema()
	if resolved == nil {
		return err
	}
	schema := resolved.Schema()
	// Through JSON, so that the schema judges what the guest will get.
	var instance any
	data, err := json.Marshal(orEmpty(args))
	if err == nil {
		err = json.Unmarshal(data, &instance)
	}
	if err == nil {
		err = resolved.Validate(instance)
	}
	if err == nil {
		return nil
	}
	known := slices.Collect(maps.Keys(schema.Properties))
	for _, key := range slices.Sorted(maps.Keys(args)) {
		if schema.Properties[key] == nil && strings.Contains(err.Error(), "additional") {
			return fmt.Errorf("%s has no argument %q; %s", e.Name, key, wording.DidYouMean(key, known))
		}
	}
	cause := strings.NewReplacer("validating root: ", "", "validating /properties/", "").Replace(err.Error())
	return fmt.Errorf("the args do not fit %s: %s", e.Name, cause)
}

// boundRefs keeps a stranger's schema from costing the host its stack or its
// time: with each $ref written out, it must stay small.
func boundRefs(params []byte) error {
	const mostValues, deepest = 100_000, 200
	var root any
	if err := json.Unmarshal(params, &root); err != nil {
		return err
	}
	values := 0
	var fits func(value any, depth int) bool
	fits = func(value any, depth int) bool {
		children, _ := value.([]any)
		if object, ok := value.(map[string]any); ok {
			children = slices.Collect(maps.Values(object))
			_, dynamic := object["$dynamicRef"].(string)
			_, rebased := object["$id"].(string)
			ref, refers := object["$ref"].(string)
			children = append(children, definition(root, ref))
			if dynamic || rebased && depth > 0 || refers && children[len(children)-1] == nil {
				return false
			}
		}
		values++
		return values <= mostValues && depth <= deepest && !slices.ContainsFunc(children, func(child any) bool { return !fits(child, depth+1) })
	}
	if !fits(root, 0) {
		return errors.New("a $ref may name only an entry of $defs or definitions, and must not lead back to itself")
	}
	return nil
}

func definition(root any, ref string) any {
	schema, _ := root.(map[string]any)
	for _, group := range []string{"$defs", "definitions"} {
		if name, ok := strings.CutPrefix(ref, "#/"+group+"/"); ok && !strings.ContainsAny(name, "/~%") {
			entries, _ := schema[group].(map[string]any)
			return entries[name]
		}
	}
	return nil
}

// paths returns the arguments that name files, in the order of their names.
func (e Entry) paths(args map[string]any) (paths []string) {
	resolved, _ := e.schema()
	if resolved == nil {
		return nil
	}
	schema := resolved.Schema()
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if path, ok := args[name].(string); ok && schema.Properties[name].Format == "path" {
			paths = append(paths, path)
		}
	}
	return paths
}
