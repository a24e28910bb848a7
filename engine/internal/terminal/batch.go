package terminal

import (
	"fmt"
	"strings"
	"time"

	"sluice.example/sluice/engine/internal/agent"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/rules"
)

// A batchProgress is how far a batch has got.
type batchProgress struct {
	began, shown         time.Time
	done, worked, failed int
}

// ItemEnded implements [agent.Progress]. A terminal gets a bar. A log gets a line for each item that did not pass, and
// for each tenth of the way.
func (p *Progress) ItemEnded(news agent.ItemNews) {
	t := &p.batch
	t.done++
	if !news.Reused {
		t.worked++
	}
	if status := news.End.Status; status != journal.Passed {
		t.failed++
		p.erase()
		text := strings.TrimSuffix(string(status)+": "+whyNot(news.End), ": ")
		p.printf("  %s: %s\n", Line(news.Name), p.paint(stageStyles[status], Line(text)))
	} else if p.live && time.Since(t.shown) < 100*time.Millisecond && t.done < news.Total {
		return
	}
	line := fmt.Sprintf("%d/%d items", t.done, news.Total)
	if t.failed > 0 {
		line += fmt.Sprintf(", %d not passed", t.failed)
	}
	if t.worked > 0 && t.done < news.Total {
		left := time.Since(t.began) / time.Duration(t.worked) * time.Duration(news.Total-t.done)
		line += fmt.Sprintf(", about %v left", left.Round(time.Second))
	}
	const width = 20
	if full := width * t.done / news.Total; p.live {
		p.printf("%s  [%s%s] %s", eraseLine, strings.Repeat("#", full), strings.Repeat("-", width-full), line)
	} else if 10*t.done/news.Total > 10*(t.done-1)/news.Total || time.Since(t.shown) > time.Minute {
		p.printf("  %s\n", line)
	} else {
		return
	}
	t.shown = time.Now()
}

func whyNot(end journal.End) string {
	for _, r := range end.Gate.Results {
		if r.Blocks() && end.Reason == "" {
			return r.Findings[0].Message
		} else if r.Status == rules.Incomplete {
			return r.Reason
		}
	}
	return end.Reason
}

func (p *Progress) erase() {
	if p.live {
		p.printf(eraseLine)
	}
}
