package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/project"
)

func (a *app) approveCommand() *cobra.Command {
	return a.decisionCommand("approved", &cobra.Command{
		Use:     "approve STAGE",
		Short:   "Approve a stage's files exactly as they are, and accept their flagged sentences",
		Example: "  sluice approve draft && sluice run",
	})
}

func (a *app) rejectCommand() *cobra.Command {
	return a.decisionCommand("rejected", &cobra.Command{
		Use:     "reject STAGE -m TEXT",
		Short:   "Have the model revise a finished or waiting stage, keeping your edits",
		Example: "  sluice reject draft -m 'Name the price in the first paragraph' && sluice run",
	})
}

func (a *app) decisionCommand(decision string, cmd *cobra.Command) *cobra.Command {
	message := cmd.Flags().StringP("message", "m", "", "say why, in this `TEXT`")
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = a.withProject(func(ctx context.Context, p *project.Project, args []string) error {
		err := p.Decide(ctx, args[0], decision == "approved", *message)
		if err == nil {
			a.stdout.Linef("Stage %s is %s. `sluice run` goes on from here.", args[0], decision)
		}
		return err
	})
	return cmd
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
