package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"agentlint/internal/diag"
	"agentlint/internal/load"
	"agentlint/internal/policy"
	"agentlint/internal/report"
	"agentlint/internal/runlog"
	"agentlint/internal/runner"
)

func init() { commands = append(commands, runCommand) }

func runCommand(a *app) *cobra.Command {
	var request runner.Request
	cmd := &cobra.Command{
		Use:   "run LEG [--task FILE]",
		Short: "Execute a leg, confined, and believe only what is read back",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			root, err := load.Root(".")
			if err != nil {
				return err
			}
			r, err := runner.New(runner.Options{Root: root, Today: a.today, Progress: a.stderr})
			if err != nil {
				return err
			}
			// With SIGPIPE caught, a reader that goes away cannot end a run without its log.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			if request.Leg = args[0]; request.DryRun {
				return a.dryRun(ctx, r, request)
			}
			return a.runLeg(ctx, r, request)
		},
	}
	cmd.Flags().StringVar(&request.Task, "task", "", "the task's Markdown `file`")
	cmd.Flags().StringVar(&request.Runtime, "runtime", "", "the runtime's `id`; by default, the policy's first")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "print the checks, the gates, the command and the prompt, and start nothing")
	return cmd
}

type runResult[R any] struct {
	Version int `json:"version"`
	Runs    []R `json:"runs"`
}

func (a *app) runLeg(ctx context.Context, r *runner.Runner, request runner.Request) error {
	plan, err := r.Plan(ctx, request)
	if err != nil {
		return a.printUnstarted(ctx, request, err)
	}
	record, err := r.Execute(ctx, plan)
	if err != nil {
		return err
	}
	if pol := plan.Repo.Policy; pol.Legs[plan.Leg].Shape != policy.Subagent {
		if err := r.Post(ctx, pol, []runlog.Record{record}); err != nil {
			fmt.Fprintln(a.stderr, "warning:", diag.Printable(err.Error()))
		}
	}
	return a.printRuns(record)
}

func (a *app) printUnstarted(ctx context.Context, request runner.Request, cause error) error {
	record, err := runner.Unstarted(ctx, request, cause)
	if err != nil {
		return err
	}
	return a.printRuns(record)
}

func (a *app) dryRun(ctx context.Context, r *runner.Runner, request runner.Request) error {
	plan, err := r.Plan(ctx, request)
	if err != nil {
		return a.printUnstarted(ctx, request, err)
	}
	if a.wantsJSON() {
		return report.JSON(a.stdout, runResult[runner.Preview]{report.Version, []runner.Preview{r.Preview(plan)}})
	}
	r.Preview(plan).Print(a.stdout, a.style())
	return nil
}

func (a *app) printRuns(record runlog.Record) error {
	if !a.wantsJSON() {
		runlog.Print(a.stdout, a.style(), record)
	} else if err := report.JSON(a.stdout, runResult[runlog.Record]{report.Version, []runlog.Record{record.Filled()}}); err != nil {
		return err
	}
	if code := record.ExitCode(); code != 0 {
		return exit(code)
	}
	return nil
}
