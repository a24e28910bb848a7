// Package session runs a plan's stages for a driver. It hands out each stage's brief, answers tool calls and runs
// the gate, and it calls no model.
//
// A driver calls [Begin], and then [Session.Next] until that returns nil. On each [Stage] it calls Start, makes
// attempts with Submit or Call while the stage is Open, and calls End.
//
// Four things always hold. Only the gate passes a stage, and it judges every file that the stage wrote as an output.
// The text of a private file reaches no brief, tool result or finding. A file is replaced only after a copy has been
// kept. All that is known of a run is in the journal, so a run that is killed can be resumed.
package session
