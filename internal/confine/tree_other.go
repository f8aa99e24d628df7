//go:build unix && !linux

package confine

import (
	"errors"
	"syscall"
)

var errLinuxOnly = errors.New("confinement needs Linux")

// adoptOrphans returns the child's attributes. Only its process group can be followed here.
func adoptOrphans() (*syscall.SysProcAttr, error) { return &syscall.SysProcAttr{Setpgid: true}, nil }

func signalAll(child int, signal syscall.Signal) {
	_ = syscall.Kill(-child, signal) // The group may be empty.
}

func innerStage([]string) (int, error) { return 0, errLinuxOnly }

func (Sandbox) wrap(string, Spec) ([]string, error) { return nil, errLinuxOnly }
