// Package testgit makes and reads git repositories for tests, apart from the machine's git configuration.
package testgit

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"agentlint/internal/testenv"
)

// Run runs plain git in dir, and returns its trimmed output.
func Run(t testing.TB, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// Init makes dir a repository whose branch main holds its files, and returns dir.
func Init(t testing.TB, dir string) string {
	t.Helper()
	Run(t, dir, "init", "-q", "-b", "main")
	Run(t, dir, "config", "user.name", "Test")
	Run(t, dir, "config", "user.email", "test@example.invalid")
	Run(t, dir, "add", "-A")
	Run(t, dir, "commit", "-q", "--allow-empty", "-m", "Start")
	return dir
}

// Commit writes files, commits those alone, and returns the commit.
func Commit(t testing.TB, dir, message string, files map[string]string) string {
	t.Helper()
	testenv.Write(t, dir, files)
	for name := range files {
		Run(t, dir, "add", "--", name)
	}
	Run(t, dir, "commit", "-q", "--allow-empty", "-m", message)
	return Run(t, dir, "rev-parse", "HEAD")
}
