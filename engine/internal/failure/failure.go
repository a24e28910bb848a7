// Package failure marks the errors that are no mistake in usage, so that the command can choose its exit code and its hint.
package failure

import "errors"

// These match the errors that [Incomplete] and [NotAllowed] return.
var (
	ErrIncomplete = errors.New("the job could not be done")
	ErrNotAllowed = errors.New("the user has not allowed it")
)

// Incomplete marks an error that is not the user's mistake, such as a full disk. It returns nil for nil.
func Incomplete(err error) error { return mark(err, ErrIncomplete) }

// NotAllowed marks an error about what the user has yet to grant, such as a command. It returns nil for nil.
func NotAllowed(err error) error { return mark(err, ErrNotAllowed) }

// A marked error has the text of its cause, and also matches a sentinel.
type marked struct{ cause, sentinel error }

func (e marked) Error() string   { return e.cause.Error() }
func (e marked) Unwrap() []error { return []error{e.cause, e.sentinel} }

func mark(err, sentinel error) error {
	if err == nil {
		return nil
	}
	return marked{err, sentinel}
}
