package agent

import (
	"sluice.example/sluice/engine/internal/caller"
	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
)

// Progress is told what an agent does, on one goroutine at a time. For the items of a batch, only ItemEnded is called.
type Progress interface {
	StageStarted(stage *workflow.Stage)
	session.Listener
	caller.Progress
	ToolRan(call journal.Tool)
	ItemEnded(news ItemNews)
	StageEnded(end journal.End)
}

// ItemNews says how one item of a batch has ended.
type ItemNews struct {
	Name string
	End  journal.End
	// Reused says that there was nothing to do for it.
	Reused bool
	// Total is the number of items in the batch.
	Total int
}

// Silent is a [Progress] that ignores everything. Embed it to implement only some of the methods.
type Silent struct{}

// StageStarted does nothing.
func (Silent) StageStarted(*workflow.Stage) {}

// Note does nothing.
func (Silent) Note(string) {}

// CallStarted does nothing.
func (Silent) CallStarted(int, string) {}

// Token does nothing.
func (Silent) Token() {}

// CallEnded does nothing.
func (Silent) CallEnded(chat.Reply, error) {}

// ToolRan does nothing.
func (Silent) ToolRan(journal.Tool) {}

// GateRan does nothing.
func (Silent) GateRan(int, []rules.Result) {}

// Observed does nothing.
func (Silent) Observed([]rules.Result) {}

// ItemEnded does nothing.
func (Silent) ItemEnded(ItemNews) {}

// StageEnded does nothing.
func (Silent) StageEnded(journal.End) {}
