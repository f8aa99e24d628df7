//go:build unix

package confine

import (
	"fmt"
	"os"
	"syscall"
)

// Go can run no code between fork and exec, so this program starts itself again for each stage:
//
//	agentlint > supervise > [bwrap >] restrict, which becomes the command
const (
	stageFlag      = "--confinement-stage"
	stageSupervise = "supervise"
)

// exitSetup is the code of a stage that could not start its command.
const exitSetup = 125

// The stages are entered here, and not from main, so that they work in every program
// that imports this package, and do not wait for the other packages to initialise.
func init() {
	if len(os.Args) < 4 || os.Args[1] != stageFlag {
		return
	}
	stage := innerStage
	if os.Args[2] == stageSupervise {
		stage = supervise
	}
	code, err := stage(os.Args[2:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "agentlint: cannot start the confined command:", err)
		code = exitSetup
	}
	syscall.Exit(code)
}
