package terminal

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
)

const eraseLine = "\r\x1b[K"

// Progress is an [agent.Progress]. On a terminal it keeps a live line for the
// call in flight; elsewhere it writes only whole, plain lines.
type Progress struct {
	*Printer
	stages []*workflow.Stage
	stage  *workflow.Stage
	batch  batchProgress

	mu sync.Mutex
	// label names the call in flight, and shown the last call to get a line.
	label, shown string
	started      time.Time
	firstToken   time.Time
	tokens       int
	estimate     estimate
	redraw       *time.Timer // It is nil between calls.
}

// NewProgress reports on a run, or on the calls of a check.
func NewProgress(out io.Writer) *Progress { return &Progress{Printer: NewPrinter(out)} }

// RunStarted takes the stages of a run, so that each can be shown with its number.
func (p *Progress) RunStarted(stages []*workflow.Stage) { p.stages = stages }

// StageStarted implements [agent.Progress].
func (p *Progress) StageStarted(stage *workflow.Stage) {
	p.estimate.began = time.Time{}
	p.stage, p.batch = stage, batchProgress{began: time.Now(), shown: time.Now()}
	how := "checks only"
	if stage.HasWriter() {
		how = string(stage.Mode) + " mode"
	}
	p.printf("%s (%s)\n", p.paint(bold, fmt.Sprintf("Stage %d/%d: %s", slices.Index(p.stages, stage)+1, len(p.stages), Line(stage.Name))), how)
}

// CallStarted implements [agent.Progress].
func (p *Progress) CallStarted(attempt int, purpose string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.label = "  " + Line(purpose)
	if attempt > 0 {
		p.label = fmt.Sprintf("  attempt %d/%d: %s", attempt, p.stage.Attempts, Line(purpose))
	}
	p.started, p.tokens = time.Now(), 0
	if p.live {
		p.redraw = time.AfterFunc(0, p.draw)
	}
}

func (p *Progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.redraw == nil {
		return
	}
	state := "the model is reading"
	if p.tokens > 1 {
		pace := float64(p.tokens-1) / time.Since(p.firstToken).Seconds()
		state = fmt.Sprintf("%d tokens, %.1f tokens/s", p.tokens, pace)
		if p.tokens >= fewestTokens {
			p.estimate.pace.Writing = pace
		}
	}
	text := fmt.Sprintf("%s: %s, %.0fs", p.label, state, time.Since(p.started).Seconds())
	if left := p.estimate.left(p.stage, time.Now()); left != "" {
		text += "; " + left
	}
	line := []rune(text)
	// A line that wraps cannot be erased.
	if width, _, err := term.GetSize(p.fd); err == nil && width > 0 {
		for uniseg.StringWidth(string(line)) >= width {
			line = line[:len(line)-1]
		}
	}
	p.printf("%s%s", eraseLine, string(line))
	p.redraw.Reset(200 * time.Millisecond)
}

// Token implements [agent.Progress].
func (p *Progress) Token() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tokens++
	if p.tokens == 1 {
		p.firstToken = time.Now()
	}
	if p.estimate.began.IsZero() {
		p.estimate.began = time.Now()
	}
}

// CallEnded implements [agent.Progress].
func (p *Progress) CallEnded(reply chat.Reply, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.redraw != nil {
		p.redraw.Stop()
		p.redraw = nil
		p.printf(eraseLine)
	}
	if err != nil {
		p.printf("%s: %s\n", p.label, p.paint(yellow, Line(err.Error())))
		return
	}
	p.estimate.learn(reply)
	isBrief := reply.OutputTokens <= 2 // It is a yes or no, or a look at the next word.
	if isBrief && p.label == p.shown {
		return
	}
	p.shown = p.label
	detail := Count(reply.OutputTokens, "token")
	if reply.Writing >= time.Millisecond { // A server gives next to no time for a single token.
		detail += fmt.Sprintf(", %.1f tokens/s", float64(reply.OutputTokens)/reply.Writing.Seconds())
	}
	detail += fmt.Sprintf(", %.0fs", time.Since(p.started).Seconds())
	if reply.Cut && !isBrief {
		detail += ", cut off"
	}
	p.printf("%s: %s\n", p.label, p.paint(faint, detail))
}

// Note implements [agent.Progress].
func (p *Progress) Note(text string) {
	p.erase()
	if p.stage == nil {
		p.Notef("%s", text)
		return
	}
	p.printf("  %s\n", p.paint(faint, Line(text)))
}

// ToolRan implements [agent.Progress].
func (p *Progress) ToolRan(call journal.Tool) {
	subject, _ := call.Args["path"].(string)
	line := strings.TrimSpace(fmt.Sprintf("%.60s %.80s", call.Name, subject))
	if call.Note != "" {
		line += fmt.Sprintf(" (%.100s)", call.Note)
	}
	if call.Failed {
		p.printf("    %s: %s\n", Line(line), p.paint(yellow, Line(fmt.Sprintf("%.200s", call.Result))))
	} else {
		p.Linef("    %s", line)
	}
}

// GateRan implements [agent.Progress].
func (p *Progress) GateRan(attempt int, results []rules.Result) {
	if attempt > 0 {
		p.results(fmt.Sprint("gate, attempt ", attempt), results)
	} else {
		p.results("gate", results)
	}
}

// Observed implements [agent.Progress].
func (p *Progress) Observed(results []rules.Result) { p.results("observed", results) }

func (p *Progress) results(title string, results []rules.Result) {
	if len(results) > 0 {
		p.printf("  %s:\n", title)
	}
	for _, r := range results {
		if r.Status == rules.Pass && strings.HasPrefix(r.Rule, workflow.DraftPack+"/") { // The report has these, which every stage gets.
			continue
		}
		detail := r.Reason
		if len(r.Findings) > 0 {
			detail = r.Findings[0].Message
		}
		if len(r.Findings) > 1 {
			detail += fmt.Sprintf(" (and %d more)", len(r.Findings)-1)
		}
		if detail != "" {
			detail = ": " + detail
		}
		if slices.ContainsFunc(results, func(other rules.Result) bool { return other.Path != r.Path }) {
			detail = " (" + r.Path + ")" + detail
		}
		p.printf("    %s %s\n", p.paint(statusStyles[r.Status], string(r.Status)), Line(r.Rule+detail))
	}
}

// StageEnded implements [agent.Progress].
func (p *Progress) StageEnded(end journal.End) {
	if p.stage.Batch != nil && p.batch.done > 0 && p.live {
		p.printf("\n")
	}
	if end.Status == journal.Incomplete {
		p.Linef("sluice: stage %s is incomplete: %s", p.stage.Name, end.Reason)
	}
	p.stage = nil
}
