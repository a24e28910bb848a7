package textrule

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"sluice.example/sluice/rules/wording"
)

type options struct {
	matchCase, inWords       bool
	exact, unsafe            bool
	except, definedBy, after []string
	share                    float64
}

func readOptions(table any, known []string) (options, error) {
	o := options{share: 1}
	values, ok := table.(map[string]any)
	if !ok && table != nil {
		return o, errors.New("its options must be a table, such as {except: [\"GitHub\"]}")
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) {
			return o, fmt.Errorf("it has no option %q; %s", name, wording.DidYouMean(name, known))
		}
		if err := o.set(name, values[name]); err != nil {
			return o, fmt.Errorf("the option %s %w", name, err)
		}
	}
	return o, nil
}

func (o *options) set(name string, value any) (err error) {
	switch name {
	case "except":
		o.except, err = textsOf(value)
	case "defined_by":
		o.definedBy, err = textsOf(value)
	case "after":
		o.after, err = textsOf(value)
	case "share":
		share, isNumber := value.(float64)
		if o.share = share; value == 1 {
			o.share = 1
		} else if !isNumber || share <= 0 || share > 1 {
			return errors.New("must be a number above 0, up to 1")
		}
	default:
		flag, isFlag := value.(bool)
		if !isFlag {
			return errors.New("must be true or false")
		}
		*map[string]*bool{"match_case": &o.matchCase, "whole_words": &o.inWords, "exact": &o.exact, "unsafe": &o.unsafe}[name] = flag != (name == "whole_words")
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
