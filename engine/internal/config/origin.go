package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sluice.example/sluice/engine/internal/workflow"
)

// An origin is where a key was set.
type origin struct {
	// name is a file, a variable or a flag. For a file, text is all of it, and dir is the folder from which its packs' paths start.
	name, text, dir string
	line            int
	project         bool
	// order sorts keys as they were written.
	order int
	// layer sorts files, variables and flags as they lie, the lowest first. It is negative for a pack.
	layer int
}

// place returns NAME:LINE, moved down to the first line that holds near.
func (o origin) place(near string) string {
	if o.line == 0 {
		return o.name
	}
	below := strings.Split(o.text, "\n")[o.line-1:]
	further := slices.IndexFunc(below, func(line string) bool { return strings.Contains(line, near) })
	return o.name + ":" + strconv.Itoa(o.line+max(further, 0))
}

// origins has an origin for each key that is set, by its [flat] form.
type origins map[string]origin

// originsOf gives each key of a file its line, and so too each table around it. Their orders follow that of from.
func originsOf(places []keyPlace, from origin) origins {
	all := origins{}
	for _, p := range places {
		from.line = p.line
		for key := p.key; len(key) > 0 && all[flat(key)].line == 0; key = key[:len(key)-1] {
			from.order++
			all[flat(key)] = from
		}
	}
	return all
}

// flat joins a key's parts with a byte that none holds.
func flat(key []string) string { return strings.Join(key, "\x00") }

// of returns the origin of a key, or else of the nearest table or list around it.
func (o origins) of(key workflow.Key) origin {
	for ; len(key) > 0; key = key[:len(key)-1] {
		if from, ok := o[flat(key)]; ok {
			return from
		}
	}
	return origin{}
}

// dropWithin forgets the keys inside a table or a list.
func (o origins) dropWithin(key ...string) {
	prefix := flat(key) + "\x00"
	maps.DeleteFunc(o, func(other string, _ origin) bool { return strings.HasPrefix(other, prefix) })
}

func (o origins) locate(err error) error {
	if wrong, ok := errors.AsType[*workflow.KeyError](err); ok && o.of(wrong.Key).name != "" {
		return fmt.Errorf("%s: %w", o.of(wrong.Key).place(wrong.Near), err)
	}
	return err
}

// Locate puts the file and line before a [*workflow.KeyError].
func (c *Config) Locate(err error) error { return c.origins.locate(err) }

// Origins lists the places that set a key or one within it, such as "house.toml:3", the lowest layer first.
func (c *Config) Origins(key ...string) (places []string) {
	first := map[string]origin{}
	for other, from := range c.origins {
		if earlier, ok := first[from.name]; strings.HasPrefix(other+"\x00", flat(key)+"\x00") && (!ok || from.line < earlier.line) {
			first[from.name] = from
		}
	}
	for _, from := range slices.SortedFunc(maps.Values(first), func(a, b origin) int { return cmp.Compare(a.layer, b.layer) }) {
		places = append(places, from.place(""))
	}
	return places
}

// IsSet reports whether a file, a variable or a flag has set a key.
func (c *Config) IsSet(key ...string) bool {
	_, ok := c.origins[flat(key)]
	return ok
}

// FromProject reports whether a key was set by the project's own file, which the user may never have read.
func (c *Config) FromProject(key ...string) bool { return c.origins[flat(key)].project }
