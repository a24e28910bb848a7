package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
)

func newApproveCommand(g *globals) *cobra.Command {
	return newDecisionCommand(g, true, &cobra.Command{
		Use:     "approve STAGE",
		Short:   "Approve a stage's files exactly as they are, and accept their flagged sentences",
		Example: "  sluice approve draft && sluice run",
	})
}

func newRejectCommand(g *globals) *cobra.Command {
	return newDecisionCommand(g, false, &cobra.Command{
		Use:     "reject STAGE -m TEXT",
		Short:   "Have the model revise a finished or waiting stage, keeping your edits",
		Example: "  sluice reject draft -m 'Name the price in the first paragraph' && sluice run",
	})
}

func newDecisionCommand(g *globals, approved bool, cmd *cobra.Command) *cobra.Command {
	message := cmd.Flags().StringP("message", "m", "", "say why, in this `TEXT`")
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = g.withProject(func(cmd *cobra.Command, p *project.Project, args []string) error {
		if err := p.Decide(cmd.Context(), args[0], approved, *message); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Stage %s is %s. `sluice run` goes on from here.\n",
			terminal.Line(args[0]), map[bool]string{true: "approved", false: "rejected"}[approved])
		return nil
	})
	return cmd
}

// askPerson gets a decision on a waiting stage from someone at the terminal.
func askPerson(ctx context.Context, stage string, files []string) (approved bool, message string) {
	fmt.Fprintf(os.Stderr, "Stage %s has passed its checks, and waits for you to read:\n", terminal.Line(stage))
	for _, file := range files {
		fmt.Fprintln(os.Stderr, " ", terminal.Line(file))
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
