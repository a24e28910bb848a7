package main

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"sluice.example/sluice/cmd/sluice/internal/terminal"
	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/journal"
)

func newApproveCommand(g *globals) *cobra.Command {
	return newDecisionCommand(g, true, &cobra.Command{
		Use:     "approve STAGE",
		Short:   "Approve a waiting stage's files, exactly as they are",
		Example: "  sluice approve draft && sluice run",
	})
}

func newRejectCommand(g *globals) *cobra.Command {
	return newDecisionCommand(g, false, &cobra.Command{
		Use:     "reject STAGE -m TEXT",
		Short:   "Send a waiting stage back to the model, with what must change",
		Example: "  sluice reject draft -m 'Name the price in the first paragraph' && sluice run",
	})
}

func newDecisionCommand(g *globals, approved bool, cmd *cobra.Command) *cobra.Command {
	message := cmd.Flags().StringP("message", "m", "", "say why, in this `TEXT`")
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = g.withProject(func(cmd *cobra.Command, p *project, args []string) error {
		job, err := p.job(nil, true)
		if err != nil {
			return err
		}
		j, err := openJournal(p, journal.Options{})
		if err != nil {
			return err
		}
		defer j.Close()
		if err := engine.Decide(job, j, args[0], approved, *message); j.Err() != nil {
			return incomplete{err}
		} else if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Stage %s is %s. `sluice run` goes on from here.\n", terminal.Line(args[0]), map[bool]string{true: "approved", false: "rejected"}[approved])
		return nil
	})
	return cmd
}

// askPerson gets a decision on a waiting stage, if someone is at a terminal, and reports whether the run can go on.
func askPerson(cmd *cobra.Command, job engine.Project, j *journal.Journal) bool {
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stderr.Fd())) || j.Err() != nil || cmd.Context().Err() != nil {
		return false
	}
	standings := engine.Standings(job, j.State)
	i := slices.IndexFunc(standings, func(s journal.Standing) bool { return s.Status != journal.Passed && s.Status != journal.Skipped })
	if i < 0 || standings[i].Status != journal.Waiting {
		return false
	}
	name := standings[i].Name
	fmt.Fprintf(os.Stderr, "Stage %s has passed its checks, and waits for you to read:\n", terminal.Line(name))
	for _, file := range slices.Sorted(maps.Keys(j.Stage(name).End.Gate.Files)) {
		fmt.Fprintln(os.Stderr, " ", terminal.Line(file))
	}
	answer, message := strings.ToLower(prompt(cmd.Context(), "Approve it? [y]es, [n]o, or Enter to decide later: ")), ""
	approved := answer == "y" || answer == "yes"
	if answer == "n" || answer == "no" {
		message = prompt(cmd.Context(), "What must change? ")
	}
	if !approved && message == "" {
		return false
	}
	if err := engine.Decide(job, j, name, approved, message); err != nil { // it was edited meanwhile, so it is checked and asked again
		fmt.Fprintln(os.Stderr, "sluice:", terminal.Line(err.Error()))
	}
	return true
}

// prompt returns "" if the person interrupts.
func prompt(ctx context.Context, question string) string {
	fmt.Fprint(os.Stderr, question)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // a terminal gives one line to each read
		answer <- strings.TrimSpace(line)
	}()
	select {
	case line := <-answer:
		return line
	case <-ctx.Done():
		return ""
	}
}
