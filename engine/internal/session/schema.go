package session

import (
	"context"
	"encoding/json"

	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules/facts"
)

// schemaOf returns a stage's schema on one line, or nil if it cannot be read, which the gate reports.
// A schema from a JSON file keeps its key order, because servers make the model write keys in that order.
func (v view) schemaOf(stage *workflow.Stage) json.RawMessage {
	rule := stage.Schema
	if rule == nil {
		return nil
	}
	schema := rule.Args["schema"]
	for name, data := range rule.Packed {
		if schema == nil {
			schema = schemaIn(name, data)
		}
	}
	if schema == nil && len(rule.Context) == 1 {
		if text, err := workflow.ReadText(v.tree(), rule.Context[0]); err == nil {
			schema = schemaIn(rule.Context[0], []byte(text))
		}
	}
	if schema == nil {
		return nil
	}
	return json.RawMessage(prompt.JSON(schema))
}

func schemaIn(name string, data []byte) any {
	doc, err := facts.Parse(name, data, nil)
	switch {
	case err != nil, doc.Data == nil:
		return nil
	case doc.Format == "json":
		return json.RawMessage(doc.Raw)
	}
	return doc.Data
}

// vetSchema returns an error if the stage's schema cannot be used, so that no model call is spent on it.
func (s *Stage) vetSchema(ctx context.Context) error {
	_, isSound := s.soundSchemas.Load(string(s.Brief.Schema))
	if isSound || s.Schema == nil || facts.Format(s.Outputs[0]) != "json" {
		return nil
	}
	err := s.gate().VetSchema(ctx)
	if err == nil && s.Brief.Schema != nil {
		s.soundSchemas.Store(string(s.Brief.Schema), true)
	}
	return err
}

// choicesOf lists a schema's enum and const values, which need no source. It leaves out examples, since a model may copy those.
func choicesOf(schema any) (choices []any) {
	switch s := schema.(type) {
	case []any:
		for _, part := range s {
			choices = append(choices, choicesOf(part)...)
		}
	case map[string]any:
		for key, part := range s {
			if list, ok := part.([]any); ok && key == "enum" {
				choices = append(choices, list...)
			} else if key == "const" {
				choices = append(choices, part)
			} else {
				choices = append(choices, choicesOf(part)...)
			}
		}
	}
	return choices
}
