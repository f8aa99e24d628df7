//go:build unix

package confine

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
)

func (s Sandbox) command(ctx context.Context, spec Spec) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	program := lookPath(spec.Args[0], spec.Dir, spec.Env)
	if program == "" {
		return nil, fmt.Errorf("cannot run %s: %w", spec.Args[0], exec.ErrNotFound)
	}
	spec.Args = slices.Concat([]string{program}, spec.Args[1:])
	spec.Env = withManagers(spec.Env)
	args := spec.Args
	if s.Confined() {
		if args, err = s.wrap(self, spec); err != nil {
			return nil, err
		}
	}
	cmd := exec.CommandContext(ctx, self, slices.Concat([]string{stageFlag, stageSupervise, strconv.Itoa(os.Getpid())}, args)...)
	cmd.Env = spec.Env
	// In a session of its own the supervisor survives a kill of this program's group, and the command has no terminal to type into.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd, nil
}
