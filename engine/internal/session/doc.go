// Package session runs a plan's stages for a driver. It hands out each stage's brief, answers tool calls and runs
// the gate. It never asks a model to write. Rules that ask a model, and the check of claims under close grounding,
// reach the judge through [Job.Asker].
//
// A driver calls [Begin], and then [Session.Next] until that returns nil. On each [Stage] it calls Start, makes
// attempts with Submit or Call while the stage is Open, and calls End. For a batch, Start lists the items and
// End gathers them; between the two, the driver takes each [Stage.ItemStage] through the same steps.
//
// Four things always hold. Only the gate passes a stage, and it checks every file that the stage wrote as an output.
// The text of a private file reaches no brief, tool result or finding. A file is replaced only after a copy has been
// kept. All that is known of a run is in the journal, so a run that is killed can be resumed.
//
// A view is the [Job] and the journal's state. It only reads, so [Standings] and [Preview] need no lock.
// A ledger adds the open journal, and so can record events. All the stages of a [Session] share one.
package session
