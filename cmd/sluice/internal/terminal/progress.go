package terminal

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/agent"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
)

const eraseLine = "\r\x1b[K"

// Progress is an [agent.Progress]. On a terminal it keeps a live line for the
// call in flight; elsewhere it writes only whole, plain lines.
type Progress struct {
	screen
	total, number int
	stage         *workflow.Stage

	mu         sync.Mutex
	label      string
	started    time.Time
	firstToken time.Time
	tokens     int
	redraw     *time.Timer // nil between calls
}

// NewProgress reports on a run of so many stages.
func NewProgress(out io.Writer, stages int) *Progress {
	return &Progress{screen: newScreen(out), total: stages}
}

// StageStarted implements [agent.Progress].
func (p *Progress) StageStarted(stage *workflow.Stage) {
	p.stage = stage
	p.number++
	how := "checks only"
	if stage.Mode != "" {
		how = string(stage.Mode) + " mode"
	}
	p.printf("%s (%s)\n", p.paint(bold, fmt.Sprintf("Stage %d/%d: %s", p.number, p.total, Line(stage.Name))), how)
}

// CallStarted implements [agent.Progress].
func (p *Progress) CallStarted(attempt int, purpose string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.label = fmt.Sprintf("  attempt %d/%d: %s", attempt, p.stage.Attempts, Line(purpose))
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
		state = fmt.Sprintf("%d tokens, %.1f tokens/s", p.tokens, float64(p.tokens-1)/time.Since(p.firstToken).Seconds())
	}
	line := []rune(fmt.Sprintf("%s: %s, %.0fs", p.label, state, time.Since(p.started).Seconds()))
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
	if p.tokens++; p.tokens == 1 {
		p.firstToken = time.Now()
	}
}

// CallEnded implements [agent.Progress].
func (p *Progress) CallEnded(reply agent.Reply, err error) {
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
	detail := Count(reply.OutputTokens, "token")
	if reply.Writing > 0 {
		detail += fmt.Sprintf(", %.1f tokens/s", float64(reply.OutputTokens)/reply.Writing.Seconds())
	}
	if detail += fmt.Sprintf(", %.0fs", time.Since(p.started).Seconds()); reply.Cut {
		detail += ", cut off"
	}
	p.printf("%s: %s\n", p.label, p.paint(faint, detail))
}

// GateRan implements [agent.Progress].
func (p *Progress) GateRan(attempt int, results []rules.Result) {
	p.printf("  gate, attempt %d:\n", attempt)
	for _, r := range results {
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
		p.printf("    %s %s\n", p.paint(statusStyles[r.Status], string(r.Status)), Line(r.Rule+detail))
	}
}

// StageEnded implements [agent.Progress].
func (p *Progress) StageEnded(report engine.StageReport) {
	if report.Reason != "" {
		p.printf("sluice: stage %s is incomplete: %s\n", Line(report.Name), Line(report.Reason))
	}
}
