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

// openSaved lets the check reuse the results of earlier checks.
// It does not if there is an overlay, whose text must never be saved, or a guest log, for which the guest must run.
func (c *checking) openSaved() {
	program, err := os.Executable()
	if c.NoCache || c.options.GuestLog != nil || len(c.Overlay) > 0 || c.options.CacheDir == "" || err != nil {
		return
	}
	// The version covers all that affects a result besides the rule and its files.
	// A new version drops the old results, including those for files that have become private.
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

// savedAnswers caches the answers of one model, under keys that cannot collide with a path.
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

// answersOf returns the judge's cached answers for its current weights and settings, or no cache if the weights cannot be identified.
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
