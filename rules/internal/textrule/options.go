package textrule

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"sluice.example/sluice/rules/wording"
)

// options holds the table at the end of a call.
type options struct {
	matchCase, wholeWords, exact, unsafe bool
	except, definedBy, after             []string
	share                                float64
}

// read sets the options from a table, which may have only the known names.
func (o *options) read(table any, known []string) error {
	values, ok := table.(map[string]any)
	if !ok && table != nil {
		return errors.New(`its options must be a table, such as {except: ["GitHub"]}`)
	}
	o.wholeWords, o.share = true, 1
	fields := map[string]any{
		"match_case": &o.matchCase, "whole_words": &o.wholeWords, "exact": &o.exact, "unsafe": &o.unsafe,
		"except": &o.except, "defined_by": &o.definedBy, "after": &o.after, "share": &o.share,
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("it has no option %q; %s", name, wording.DidYouMean(name, known))
		} else if err := setOption(fields[name], values[name]); err != nil {
			return fmt.Errorf("the option %s %w", name, err)
		}
	}
	return nil
}

func setOption(field, value any) (err error) {
	var ok bool
	switch field := field.(type) {
	case *[]string:
		*field, err = textsOf(value)
	case *bool:
		if *field, ok = value.(bool); !ok {
			return errors.New("must be true or false")
		}
	case *float64:
		if *field, _ = value.(float64); value == 1 {
			*field = 1
		} else if *field <= 0 || *field > 1 {
			return errors.New("must be a number above 0, up to 1")
		}
	}
	return err
}

var errNoTexts = errors.New("must be text in quotes, or a list of such")

// textsOf reads one text, or a list of them.
func textsOf(value any) ([]string, error) {
	if text, ok := value.(string); ok {
		return []string{text}, nil
	}
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice {
		return nil, errNoTexts
	}
	texts := make([]string, list.Len())
	for i := range texts {
		var ok bool
		if texts[i], ok = list.Index(i).Interface().(string); !ok {
			return nil, errNoTexts
		}
	}
	return texts, nil
}
