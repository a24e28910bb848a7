package workflow

import (
	"fmt"
	"slices"
	"strings"
)

// A Key is the path to a value in the configuration, such as stages, 0, task.
type Key []string

// With returns the key of a table's field or a list's element.
func (k Key) With(part any) Key { return append(slices.Clip(k), fmt.Sprint(part)) }

func (k Key) String() string { return strings.Join(k, ".") }

func (k Key) errorf(format string, args ...any) error { return k.wrap(fmt.Errorf(format, args...)) }

// wrap returns an error as a mistake at the key, or nil if there is none.
func (k Key) wrap(err error) error {
	if err == nil {
		return nil
	}
	return &KeyError{Key: k, Err: err}
}

// A KeyError is a mistake at a key of the configuration. The Locate method of config.Config adds its file and line.
type KeyError struct {
	Key Key
	// Near is text on the offending line, for a value of several lines.
	Near string
	Err  error
}

func (e *KeyError) Error() string { return e.Err.Error() }
func (e *KeyError) Unwrap() error { return e.Err }
