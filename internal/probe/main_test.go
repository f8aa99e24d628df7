package probe

import (
	"testing"

	"agentlint/internal/testenv"
)

func TestMain(m *testing.M) { testenv.MainOffline(m) }
