package project

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"sluice.example/sluice/engine/internal/cache"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// useSaved has the check reuse what earlier ones have worked out. It returns the function that saves what this one adds.
// Text that is not on disk is never saved, and a user who wants a guest's log needs the guest to run.
func (c *checking) useSaved() (save func()) {
	program, err := os.Executable()
	if c.NoCache || c.options.GuestLog != nil || len(c.Overlay) > 0 || c.options.CacheDir == "" || err != nil {
		return func() {}
	}
	// The version has all that bears on a result beside the rule and its files. What has become private goes with the old one.
	version := shortDigest(stamp(program), rules.Digest(c.options.Std), c.Encoding, c.Sandbox, c.Workspace)
	saved := cache.Open(filepath.Join(c.options.CacheDir, "results"), shortDigest(c.Dir), version)
	c.tree.Recall(saved)
	c.saved, c.ruleOptions.Answers = saved, savedAnswers{cache: saved}
	return saved.Save
}

func shortDigest(values ...any) string {
	data, _ := json.Marshal(values) // They are settings and numbers.
	return rules.Digest(data)[:24]
}

// savedAnswers are those of one model, under keys that no path can be.
type savedAnswers struct {
	cache *cache.Cache
	model string
}

func (a savedAnswers) Answer(key string) (json.RawMessage, bool) {
	answer := a.cache.Get("\x00" + a.model + key)
	return answer, answer != nil
}

func (a savedAnswers) Answered(key string, answer json.RawMessage) error {
	a.cache.Put("\x00"+a.model+key, answer)
	return nil
}

// answersOf returns the answers that the judge gave with the weights and settings that it has now, or nil if those cannot be told.
func (m *models) answersOf(ctx context.Context, all savedAnswers) api.Answers {
	c := m.settings.Model
	for _, name := range m.judges(nil) {
		if model, err := m.open(name); err == nil {
			if abilities, err := model.Describe(ctx); err == nil && abilities.Revision != "" {
				return savedAnswers{all.cache, shortDigest(abilities, c.Seed, c.Temperature, c.Thinking, c.System)}
			}
		}
	}
	return nil
}
