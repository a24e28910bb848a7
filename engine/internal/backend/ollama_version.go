package backend

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// A Server is what is known of one. For an Ollama, its version tells.
type Server struct {
	// Version is empty if the server would not say.
	Version string
	// Truncates says that it drops the start of a prompt which is too long, and reports no error.
	Truncates bool
	// Logprobs says that it gives log-probabilities.
	Logprobs bool
}

// NewServer returns what a version implies. One that cannot be read, or that of a build from source, is taken to be recent.
func NewServer(version string) Server {
	parts := make([]int, 3)
	_, err := fmt.Sscanf(version, "%d.%d.%d", &parts[0], &parts[1], &parts[2])
	isBefore := func(release ...int) bool {
		return err == nil && parts[0]+parts[1] > 0 && slices.Compare(parts, release) < 0
	}
	return Server{Version: version, Truncates: isBefore(0, 12, 6), Logprobs: !isBefore(0, 12, 11)}
}

// Advice says why the server should be upgraded, or is empty.
func (s Server) Advice() string {
	switch {
	case s.Version == "":
	case s.Truncates:
		return fmt.Sprintf("Ollama %.40s is too old: it cuts a long prompt short without saying so; upgrade to 0.12.11 or later", s.Version)
	case !NewServer(s.Version).Logprobs:
		return fmt.Sprintf("Ollama %.40s gives no log-probabilities, so claims are checked less well; upgrade to 0.12.11 or later", s.Version)
	}
	return ""
}

func (m *ollama) version(ctx context.Context) (string, error) {
	call, cancel := context.WithTimeout(ctx, min(m.options.Timeout, 10*time.Second))
	defer cancel()
	version, err := m.client.Version(call)
	if err != nil {
		return "", m.explain(ctx, call, err, false)
	}
	return version, nil
}
