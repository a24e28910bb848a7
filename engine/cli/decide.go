package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"sluice.example/sluice/engine/project"
)

func (a *app) decide(decision string) handler {
	return a.withProject(func(ctx context.Context, p *project.Project, args []string) error {
		err := p.Decide(ctx, args[0], decision == "approved", a.message)
		if err == nil {
			a.stdout.Linef("Stage %s is %s. `sluice run` goes on from here.", args[0], decision)
		}
		return err
	})
}

// askPerson gets a decision on a waiting stage from someone at the terminal.
func (a *app) askPerson(ctx context.Context, stage string, files []string) (approved bool, message string) {
	a.stderr.Linef("Stage %s has passed its checks, and waits for you to read:", stage)
	for _, file := range files {
		a.stderr.Linef("  %s", file)
	}
	switch strings.ToLower(askLine(ctx, "Approve it? [y]es, [n]o, or Enter to decide later: ")) {
	case "y", "yes":
		return true, ""
	case "n", "no":
		return false, askLine(ctx, "What must change? ")
	}
	return false, ""
}

// askLine returns "" if the person interrupts.
func askLine(ctx context.Context, question string) string {
	fmt.Fprint(os.Stderr, question)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // A terminal gives one line to each read.
		answer <- strings.TrimSpace(line)
	}()
	select {
	case line := <-answer:
		return line
	case <-ctx.Done():
		return ""
	}
}
