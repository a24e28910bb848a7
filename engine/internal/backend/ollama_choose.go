package backend

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"
)

var errNoModel = errors.New("no installed model can write; get one, as with `ollama pull granite3.3:2b`")

// A model between these sizes, in bytes, suits a laptop and can write.
const (
	tinySize   = 500 << 20
	laptopSize = 6 << 30
)

// choose returns the installed model that best suits writing on a laptop: a general instruct model with tools,
// and of those the largest up to 6 GB, or else the smallest. It passes over those that only embed, and those that run in the cloud.
func (m *ollama) choose(ctx context.Context) (string, error) {
	call, cancel := context.WithTimeout(ctx, min(m.options.Timeout, time.Minute))
	defer cancel()
	installed, err := m.client.List(call)
	if err != nil {
		return "", m.explain(ctx, call, err, false)
	}
	var candidates []candidate
	for _, entry := range installed.Models {
		if entry.RemoteHost != "" || isCloudName(entry.Name) {
			continue
		}
		shown, err := m.client.Show(call, &api.ShowRequest{Model: entry.Name})
		if err == nil && shown.RemoteHost == "" && (can(shown, model.CapabilityCompletion) || shown.Capabilities == nil && !strings.Contains(entry.Name, "embed")) {
			candidates = append(candidates, candidate{entry.Name, entry.Size, shown})
		}
	}
	if len(candidates) == 0 {
		return "", cmp.Or(ctx.Err(), errNoModel)
	}
	best := slices.MinFunc(candidates, func(a, b candidate) int {
		return cmp.Or(slices.Compare(a.drawbacks(), b.drawbacks()), cmp.Compare(a.distance(), b.distance()), cmp.Compare(a.name, b.name))
	})
	return strings.TrimSuffix(best.name, ":latest"), nil
}

type candidate struct {
	name  string
	size  int64
	shown *api.ShowResponse
}

// drawbacks has a 1 for each that the model has, the gravest first. No capability marks a model that was made for another job, so its name must.
func (c candidate) drawbacks() (list []int) {
	isNamed := func(pattern string) bool { return regexp.MustCompile("(?i)" + pattern).MatchString(c.name) }
	thinking := c.shown.Thinking
	for _, has := range []bool{
		isNamed(`guard|shield|moderat|safety|rerank|ocr|sql|[-:](base|text)\b`),
		c.size < tinySize || c.size > laptopSize,
		thinking.Valid() && !slices.Contains(thinking.Values, false) || isNamed(`thinking|reason`),
		isNamed(`cod(e|er|estral)`),
		can(c.shown, model.CapabilityVision),
		!can(c.shown, model.CapabilityTools),
		!thinking.Valid() && can(c.shown, model.CapabilityThinking), // It may be unable to stop.
	} {
		list = append(list, map[bool]int{true: 1}[has])
	}
	return list
}

func (c candidate) distance() int64 {
	if c.size > laptopSize {
		return c.size
	}
	return laptopSize - c.size
}
