package config

import (
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"sluice.example/sluice/engine/internal/workflow"
)

// A keyPlace is where one table, key or list element stands in a TOML text.
type keyPlace struct {
	key  workflow.Key
	line int
	// start and end are the offsets of a string value. For a key's list, only end is exact.
	start, end int
}

// A locator collects places from a syntax tree. The library that decodes the values gives no places.
type locator struct {
	text   string
	places []keyPlace
	// tables has the number of elements so far in each array of tables.
	tables map[string]int
}

// locateKeys returns the places in the order of the text.
func locateKeys(text string) ([]keyPlace, error) {
	l := &locator{text: text, tables: map[string]int{}}
	var table workflow.Key
	var parser unstable.Parser
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			l.pair(table, node)
		} else {
			table = l.header(node)
		}
	}
	return l.places, parser.Error()
}

// add places a key at the start of a node. A list has no start of its own, and gets the start of the place before it.
func (l *locator) add(key workflow.Key, node *unstable.Node, end unstable.Range) {
	last := keyPlace{line: 1}
	if len(l.places) > 0 {
		last = l.places[len(l.places)-1]
	}
	start := max(int(node.Raw.Offset), last.start)
	line := last.line + strings.Count(l.text[last.start:start], "\n")
	l.places = append(l.places, keyPlace{key, line, start, int(end.Offset + end.Length)})
}

func (l *locator) header(node *unstable.Node) (key workflow.Key) {
	for parts := node.Key(); parts.Next(); {
		key = key.With(string(parts.Node().Data))
		if node.Kind == unstable.ArrayTable && parts.IsLast() {
			l.tables[flat(key)]++
		}
		if n := l.tables[flat(key)]; n > 0 {
			key = key.With(n - 1)
		}
	}
	l.add(key, node.Child(), node.Raw)
	return key
}

func (l *locator) pair(key workflow.Key, node *unstable.Node) {
	for parts := node.Key(); parts.Next(); {
		key = key.With(string(parts.Node().Data))
	}
	if node.Value().Kind == unstable.Array {
		l.add(key, node, node.Raw)
	} else {
		l.add(key, node.Value(), node.Raw)
	}
	l.children(key, node.Value())
}

func (l *locator) children(key workflow.Key, node *unstable.Node) {
	for i, children := 0, node.Children(); children.Next(); i++ {
		if child := children.Node(); node.Kind == unstable.InlineTable {
			l.pair(key, child)
		} else {
			l.add(key.With(i), firstValue(child), child.Raw)
			l.children(key.With(i), child)
		}
	}
}

// firstValue returns a node, or else the first value inside it if it is a list.
func firstValue(node *unstable.Node) *unstable.Node {
	for node.Kind == unstable.Array && node.Child() != nil {
		node = node.Child()
	}
	return node
}
