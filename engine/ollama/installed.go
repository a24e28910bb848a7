package ollama

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"
)

var errNoModel = errors.New("no installed model can write; get one, as with `ollama pull qwen3:4b-instruct`")

// laptopSize is the largest model, in bytes, that is chosen while a smaller one is installed.
const laptopSize = 6 << 30

// Version asks the server which version of Ollama it is.
func Version(ctx context.Context, options Options) (string, error) {
	m, err := New(options)
	if err != nil {
		return "", err
	}
	call, cancel := context.WithTimeout(ctx, min(options.Timeout, 10*time.Second))
	defer cancel()
	version, err := m.client.Version(call)
	if err != nil {
		return "", m.explain(ctx, call, err)
	}
	return version, nil
}

// Choose returns the largest installed model that suits a laptop, or else the smallest.
// It passes over those that only embed, and those that run in the cloud.
func Choose(ctx context.Context, options Options) (string, error) {
	m, err := New(options)
	if err != nil {
		return "", err
	}
	call, cancel := context.WithTimeout(ctx, min(options.Timeout, time.Minute))
	defer cancel()
	installed, err := m.client.List(call)
	if err != nil {
		return "", m.explain(ctx, call, err)
	}
	distance := func(entry api.ListModelResponse) int64 {
		if entry.Size > laptopSize {
			return entry.Size
		}
		return laptopSize - entry.Size
	}
	slices.SortFunc(installed.Models, func(a, b api.ListModelResponse) int {
		return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(a.Name, b.Name))
	})
	for _, entry := range installed.Models {
		if entry.RemoteHost != "" || isCloudName(entry.Name) {
			continue
		}
		shown, err := m.client.Show(call, &api.ShowRequest{Model: entry.Name})
		if err == nil && shown.RemoteHost == "" && (slices.Contains(shown.Capabilities, model.CapabilityCompletion) || shown.Capabilities == nil && !strings.Contains(entry.Name, "embed")) {
			return strings.TrimSuffix(entry.Name, ":latest"), nil
		}
	}
	return "", cmp.Or(ctx.Err(), errNoModel)
}
