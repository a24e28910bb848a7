package backend

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"
)

var errNoModel = errors.New("no installed model can write; get one, as with `ollama pull granite3.3:2b`")

// A model between these sizes, in bytes, suits a laptop and can write.
const (
	tinySize   = 500 << 20
	laptopSize = 6 << 30
)

// choose returns the local model that best suits writing on a laptop: a general instruct model with tools, and among
// such models the largest up to 6 GB, or else the smallest.
func (m *ollama) choose(ctx context.Context) (string, error) {
	if err := m.list(ctx); err != nil {
		return "", err
	}
	best, least := "", []int64(nil)
	for _, entry := range m.installed {
		shown, err := m.show(ctx, entry.Name, false)
		if err != nil || shown.Capabilities == nil && strings.Contains(entry.Name, "embed") {
			continue
		}
		if cost := drawbacks(entry, shown); best == "" || cmp.Or(slices.Compare(cost, least), cmp.Compare(entry.Name, best)) < 0 {
			best, least = entry.Name, cost
		}
	}
	if best == "" {
		return "", cmp.Or(ctx.Err(), errNoModel)
	}
	return strings.TrimSuffix(best, ":latest"), nil
}

// drawbacks has a 1 for each drawback of a model, the gravest first, and then how far its size is from the best.
// No capability marks a model that was made for another job, so its name must.
func drawbacks(entry api.ListModelResponse, shown *api.ShowResponse) (list []int64) {
	isNamed := func(pattern string) bool { return regexp.MustCompile("(?i)" + pattern).MatchString(entry.Name) }
	for _, has := range []bool{
		isNamed(`guard|shield|moderat|safety|rerank|ocr|sql|[-:](base|text)\b`),
		entry.Size < tinySize || entry.Size > laptopSize,
		shown.Thinking.Valid() && !slices.Contains(shown.Thinking.Values, false) || isNamed(`thinking|reason`),
		isNamed(`cod(e|er|estral)`),
		can(shown, model.CapabilityVision),
		!can(shown, model.CapabilityTools),
		!shown.Thinking.Valid() && can(shown, model.CapabilityThinking), // It may be unable to stop.
	} {
		list = append(list, map[bool]int64{true: 1}[has])
	}
	if entry.Size > laptopSize {
		return append(list, entry.Size)
	}
	return append(list, laptopSize-entry.Size)
}
