package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Binary returns an agentlint built from this tree. Test packages share one file,
// which go build leaves alone while it is up to date.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatalf("building agentlint: %v\n%s", err, path)
	}
	return path
}

// buildEnv is taken before any test can change HOME or PATH.
var buildEnv = append(os.Environ(), "CGO_ENABLED=0")

var build = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(Root(), "dist", "test")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	path := filepath.Join(dir, "agentlint")
	cmd := exec.Command("go", "build", "-trimpath", "-o", path, "./cmd/agentlint")
	cmd.Dir, cmd.Env = Root(), buildEnv
	if output, err := cmd.CombinedOutput(); err != nil {
		return string(output), err
	}
	return path, nil
})
