package project

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"sluice.example/sluice/engine/internal/cache"
	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/rules"
)

// openSaved has the check reuse what earlier ones have worked out.
// Text that is not on disk is never saved, and a user who wants a guest's log needs the guest to run.
func (c *checking) openSaved() {
	program, err := os.Executable()
	if c.NoCache || c.options.GuestLog != nil || len(c.Overlay) > 0 || c.options.CacheDir == "" || err != nil {
		return
	}
	// The version has all that bears on a result beside the rule and its files. What has become private goes with the old one.
	version := shortDigest(stamp(program), rules.Digest(c.options.Std), c.Encoding, c.Sandbox, c.Workspace)
	c.saved = cache.Open(filepath.Join(c.options.CacheDir, "results"), shortDigest(c.Dir), version)
}

// save keeps what the check has worked out.
func (c *checking) save() {
	if c.saved != nil {
		c.saved.Save()
	}
}

func shortDigest(values ...any) string { return journal.Key(values...)[:24] }

// savedAnswers has the answers of one model, under keys that no path can be.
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

// answersOf returns the answers that the judge gave with the weights and settings that it has now, or none if those cannot be told.
func (m *models) answersOf(ctx context.Context, saved *cache.Cache) chat.Answers {
	if saved == nil {
		return chat.NoAnswers{}
	}
	c := m.settings.Model
	for _, name := range m.judges(nil) {
		if model, err := m.open(name); err == nil {
			if abilities, err := model.Describe(ctx); err == nil && abilities.Revision != "" {
				return savedAnswers{saved, shortDigest(abilities, c.Seed, c.Temperature, c.Thinking, c.System)}
			}
		}
	}
	return chat.NoAnswers{}
}
