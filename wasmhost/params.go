package wasmhost

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"sluice.example/sluice/rules/suggest"
)

// schema is nil when anything goes. A $ref is never fetched.
func (e Entry) schema() (*jsonschema.Schema, error) {
	var schema *jsonschema.Schema
	if len(e.Params) == 0 {
		return nil, nil
	}
	err := json.Unmarshal(e.Params, &schema)
	return schema, err
}

func (e Entry) validate(args map[string]any) error {
	schema, err := e.schema()
	if err == nil && schema == nil {
		return nil
	}
	var resolved *jsonschema.Resolved
	if err == nil {
		resolved, err = schema.Resolve(nil)
	}
	if err == nil {
		err = refuseRefs(schema)
	}
	if err != nil {
		return fmt.Errorf("the module's schema for %s is not valid: %w", e.Name, err)
	}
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
			return fmt.Errorf("%s has no argument %q; %s", e.Name, key, suggest.Hint(key, known))
		}
	}
	cause := strings.NewReplacer("validating root: ", "", "validating /properties/", "").Replace(err.Error())
	return fmt.Errorf("the args do not fit %s: %s; `sluice mod inspect` shows its parameters", e.Name, cause)
}

// refuseRefs keeps a stranger's schema from costing the host its stack or
// its time: without references, validation is linear in the schema.
func refuseRefs(schema *jsonschema.Schema) error {
	data, err := json.Marshal(schema)
	if err == nil && (strings.Contains(string(data), `"$ref":"`) || strings.Contains(string(data), `"$dynamicRef":"`)) {
		return errors.New("it uses $ref; write the parameters out in full")
	}
	return err
}

// paths returns the arguments that name files, in the order of their names.
func (e Entry) paths(args map[string]any) (paths []string) {
	schema, _ := e.schema()
	if schema == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if path, ok := args[name].(string); ok && schema.Properties[name].Format == "path" {
			paths = append(paths, path)
		}
	}
	return paths
}
