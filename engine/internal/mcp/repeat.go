package mcp

import (
	"maps"
	"time"

	"sluice.example/sluice/engine/internal/workflow"
)

// slow is how long a gate must take for a client to have given up on it without saying so.
var slow = time.Second

// A verdict is the answer to the last complete_stage, kept in case the client did not hear it.
type verdict struct {
	answer
	given time.Time
	// closed says that it ended its stage, so that a further call would fall on another.
	closed bool
	// unheard says that the client cancelled the call, and doubtful that it was slow enough to time out.
	unheard, doubtful bool
	// files has the digests of the files of the stage that was open afterwards.
	files map[string]string
}

func (s *Server) files() map[string]string {
	if s.run == nil {
		return nil
	}
	return s.run.stage.Digests()
}

// repeat returns the last verdict again, if a call shows that the client has not heard it. Otherwise it forgets that verdict.
func (s *Server) repeat(c request) (a answer, ok bool) {
	v := s.last
	if v == nil {
		return a, false
	}
	isRetry, unheard := c.name == workflow.CompleteStage, v.unheard || c.arrived.Before(v.given)
	a = v.answer
	switch {
	case unheard && v.closed && (isRetry || c.name == briefTool):
	case unheard && v.closed:
		a = answer{
			"This call was not run, since your " + workflow.CompleteStage + " had already ended its stage. That was answered:\n\n" + a.text, true,
		}
	case !isRetry, !unheard && !v.doubtful, !maps.Equal(v.files, s.files()):
		s.last = nil
		return a, false
	case !unheard:
		a.text += "\n\nThis repeats the answer to your last " + workflow.CompleteStage +
			", since no file has changed. To have the files judged as they are, call it again."
	}
	v.unheard, v.doubtful = c.cancelled(), false
	return a, true
}
