// Package property runs property tests that give the same result on every run.
package property

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var seed = sync.OnceFunc(func() {
	if option := flag.Lookup("rapid.seed"); option.Value.String() == "0" {
		_ = option.Value.Set("1") // It is a number.
	}
})

// Check is rapid.Check with a fixed seed, unless -rapid.seed gives another.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	seed()
	rapid.Check(t, holds)
}
