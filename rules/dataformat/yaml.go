package dataformat

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"sluice.example/sluice/rules/wording"
)

// parseYAML returns a stream of several documents as a list.
func parseYAML(text string) (value any, offset int, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var stream []any
	for {
		var next any
		var node yaml.Node
		err := decoder.Decode(&node)
		if errors.Is(err, io.EOF) {
			break
		} else if err == nil {
			err = prepare(&node)
		}
		if err == nil {
			err = node.Decode(&next)
		}
		if err != nil {
			offset, err = locateYAMLError(text, err)
			return nil, offset, err
		}
		if next != nil {
			stream = append(stream, next)
		}
	}
	switch len(stream) {
	case 0:
		return nil, 0, nil
	case 1:
		return stream[0], 0, nil
	}
	return stream, 0, nil
}

// locateYAMLError takes the line out of the message, the only place where the library gives it.
func locateYAMLError(text string, err error) (offset int, cause error) {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if typeError, ok := errors.AsType[*yaml.TypeError](err); ok && len(typeError.Errors) > 0 {
		message, _, _ = strings.Cut(typeError.Errors[0], " at line ")
	}
	if rest, ok := strings.CutPrefix(message, "line "); ok {
		number, reason, _ := strings.Cut(rest, ": ")
		if line, err := strconv.Atoi(number); err == nil {
			for range line - 1 {
				offset = wording.LineEnd(text, offset)
			}
			message = reason
		}
	}
	return offset, errors.New(message)
}

// prepare works round two faults of the library's decoding. It cannot tell a date from that date's midnight, and it
// compares each key of a mapping with every other, which takes quadratic time.
func prepare(node *yaml.Node) error {
	const mostCompared = 32
	var when time.Time
	if node.Kind == yaml.ScalarNode && node.ShortTag() == "!!timestamp" && node.Decode(&when) == nil {
		layout := time.RFC3339Nano
		if len(node.Value) <= len(time.DateOnly) {
			layout = time.DateOnly
		}
		node.Tag, node.Value = "!!str", when.Format(layout)
	}
	for _, child := range node.Content {
		if err := prepare(child); err != nil {
			return err
		}
	}
	if node.Kind != yaml.MappingNode || len(node.Content) <= 2*mostCompared {
		return nil
	}
	// A large mapping becomes a merge of small ones, which the library does in linear time.
	var own, merged []*yaml.Node
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		switch key, value := pair[0], pair[1]; {
		case key.Kind == yaml.ScalarNode && seen[key.Value]:
			return fmt.Errorf("line %d: mapping key %q already defined", key.Line, key.Value)
		case key.ShortTag() != "!!merge":
			own = append(own, key, value)
		case value.Kind == yaml.SequenceNode:
			merged = value.Content
		default:
			merged = pair[1:]
		}
		seen[pair[0].Value] = true
	}
	parts := &yaml.Node{Kind: yaml.SequenceNode}
	for part := range slices.Chunk(own, 2*mostCompared) {
		parts.Content = append(parts.Content, &yaml.Node{Kind: yaml.MappingNode, Content: part})
	}
	parts.Content = append(parts.Content, merged...)
	node.Content = []*yaml.Node{{Kind: yaml.ScalarNode, Tag: "!!merge", Value: "<<"}, parts}
	return nil
}
