//go:build unix

package confine

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

// heartbeat is how often the supervisor looks for its parent.
const heartbeat = 50 * time.Millisecond

// supervise runs a command, and returns its code once nothing that it started is left.
// Its arguments are the stage's name, the parent's process id, and the command.
func supervise(args []string) (int, error) {
	parent, err := strconv.Atoi(args[1])
	if err != nil || len(args) < 3 {
		return 0, fmt.Errorf("wrong arguments %q", args)
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	attributes, err := adoptOrphans()
	if err != nil {
		return 0, err
	}
	child, err := syscall.ForkExec(args[2], args[2:], &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: attributes})
	if err != nil {
		return 0, fmt.Errorf("%s: %w", args[2], err)
	}
	exited, empty := reap(child)

	var deadline <-chan time.Time
	for pulse := time.Tick(heartbeat); ; {
		select {
		case code := <-exited:
			killAll(child, empty)
			return code, nil
		case <-stop:
			if deadline == nil {
				signalAll(child, syscall.SIGTERM)
				deadline = time.After(grace)
			}
		case <-deadline:
			signalAll(child, syscall.SIGKILL)
		case <-pulse:
			if os.Getppid() != parent {
				signalAll(child, syscall.SIGKILL)
			}
		}
	}
}

// reap collects every process that ends. It sends the child's code, and closes empty when no process is left.
func reap(child int) (exited chan int, empty chan struct{}) {
	exited, empty = make(chan int, 1), make(chan struct{})
	go func() {
		defer close(empty)
		for {
			var status syscall.WaitStatus
			pid, err := syscall.Wait4(-1, &status, 0, nil)
			switch {
			case errors.Is(err, syscall.ECHILD):
				return
			case pid == child && status.Signaled():
				exited <- 128 + int(status.Signal())
			case pid == child:
				exited <- status.ExitStatus()
			}
		}
	}()
	return exited, empty
}

// killAll kills until nothing is left, since a process may fork while the others are being listed.
// It gives up on one that cannot be killed, such as one that has become another user.
func killAll(child int, empty <-chan struct{}) {
	for deadline := time.After(grace); ; {
		signalAll(child, syscall.SIGKILL)
		select {
		case <-empty:
			return
		case <-deadline:
			return
		case <-time.After(5 * time.Millisecond):
		}
	}
}
