package dataformat

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"sluice.example/sluice/rules/wording"
)

// A Place is where a value stands in a text, in bytes.
type Place struct {
	// Key is the value's key, or in a list its index. Start is where its key begins, if it has one.
	Key   string
	Start int
	// From and To are the ends of the value itself. They are known only in JSON.
	From, To int
	Children []*Place

	// text is a YAML string, and textAt is where it starts.
	text   string
	textAt int
}

// Child returns the place of a key or an index within a value, or nil. The receiver may be nil.
func (p *Place) Child(key string) *Place {
	if p == nil {
		return nil
	} else if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(p.Children) && p.Children[i].Key == key {
		return p.Children[i]
	}
	for _, child := range slices.Backward(p.Children) { // JSON may repeat a key, and the last one counts.
		if child.Key == key {
			return child
		}
	}
	return nil
}

// Locate returns the places of the values in a valid text of "json", "yaml" or a [RowFormat]. For any other format it returns nil.
func Locate(format, text string) *Place {
	switch format {
	case "json":
		return locateJSON(text)
	case "yaml":
		return locateYAML(text)
	case "csv", "tsv", "jsonl":
		table, _ := ReadTable(format, text)
		root := &Place{}
		for i, row := range table.Rows {
			root.Children = append(root.Children, &Place{Key: strconv.Itoa(i), Start: row.Offset})
		}
		return root
	}
	return nil
}

// locateJSON returns nil for a text that is not valid.
func locateJSON(text string) *Place {
	if !json.Valid([]byte(text)) {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	next := func() int {
		return len(text) - len(strings.TrimLeft(text[decoder.InputOffset():], " \t\r\n,:"))
	}
	var read func(key string, start int) *Place
	read = func(key string, start int) *Place {
		p := &Place{Key: key, Start: start, From: next()}
		token, _ := decoder.Token()
		if opening, nests := token.(json.Delim); nests {
			for i := 0; decoder.More(); i++ {
				key, start := strconv.Itoa(i), next()
				if opening == '{' {
					name, _ := decoder.Token()
					key, _ = name.(string)
				}
				p.Children = append(p.Children, read(key, start))
			}
			_, _ = decoder.Token()
		}
		p.To = int(decoder.InputOffset())
		return p
	}
	return read("", next())
}

func locateYAML(text string) *Place {
	offset, line, column := 0, 1, 1
	seek := func(node *yaml.Node) int { // The nodes come in order.
		for ; line < node.Line; line++ {
			offset, column = wording.LineEnd(text, offset), 1
		}
		for ; column < node.Column; column++ {
			_, size := utf8.DecodeRuneInString(text[offset:])
			offset += size
		}
		return offset
	}
	var read func(key string, start int, node *yaml.Node) *Place
	read = func(key string, start int, node *yaml.Node) *Place {
		p := &Place{Key: key, Start: start}
		if node.Kind == yaml.ScalarNode && node.ShortTag() == "!!str" {
			p.text, p.textAt = node.Value, seek(node)
		}
		for i, child := range node.Content {
			if node.Kind != yaml.MappingNode {
				p.Children = append(p.Children, read(strconv.Itoa(i), seek(child), child))
			} else if i%2 == 0 {
				p.Children = append(p.Children, read(child.Value, seek(child), node.Content[i+1]))
			}
		}
		return p
	}
	stream, decoder := &Place{}, yaml.NewDecoder(strings.NewReader(text))
	for node := new(yaml.Node); decoder.Decode(node) == nil; node = new(yaml.Node) {
		if len(node.Content) > 0 && node.Content[0].ShortTag() != "!!null" {
			stream.Children = append(stream.Children, read(strconv.Itoa(len(stream.Children)), seek(node.Content[0]), node.Content[0]))
		}
	}
	if len(stream.Children) == 1 {
		return stream.Children[0]
	}
	return stream
}

// Leaves calls a function for each value that holds no other, in order, with the keys that lead to it. The receiver may be nil.
func (p *Place) Leaves(visit func(path []string, leaf *Place)) { p.leaves(nil, visit) }

func (p *Place) leaves(path []string, visit func([]string, *Place)) {
	if p == nil {
		return
	} else if p.Children == nil {
		visit(path, p)
	}
	for _, child := range p.Children {
		child.leaves(append(path, child.Key), visit)
	}
}
