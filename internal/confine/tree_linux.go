package confine

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes every descendant stay one, even after its parent has gone, and returns the child's attributes.
func adoptOrphans() (*syscall.SysProcAttr, error) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return nil, fmt.Errorf("cannot adopt orphans: %w", err)
	}
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}, nil
}

// signalAll signals every descendant of this process.
func signalAll(_ int, signal syscall.Signal) {
	children := map[int][]int{}
	names := map[int]string{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if name, parent, ok := readStat(pid); ok {
				children[parent], names[pid] = append(children[parent], pid), name
			}
		}
	}
	for queue := children[os.Getpid()]; len(queue) > 0; queue = queue[1:] {
		pid := queue[0]
		// Bubblewrap would answer a polite signal by killing the command at once.
		if signal == syscall.SIGKILL || names[pid] != "bwrap" {
			_ = syscall.Kill(pid, signal) // It may have ended by itself.
		}
		queue = append(queue, children[pid]...)
		delete(children, pid)
	}
}

// readStat parses "PID (NAME) STATE PARENT ...", where the name may hold anything.
func readStat(pid int) (name string, parent int, ok bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	opening, closing := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	if err != nil || opening < 0 || closing < opening {
		return "", 0, false
	}
	fields := bytes.Fields(stat[closing+1:])
	if len(fields) < 2 {
		return "", 0, false
	}
	parent, err = strconv.Atoi(string(fields[1]))
	return string(stat[opening+1 : closing]), parent, err == nil
}
