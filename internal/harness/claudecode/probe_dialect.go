package claudecode

import (
	"cmp"

	"agentlint/internal/harness"
	"agentlint/internal/scripted"
)

// Offline implements harness.Scriptable.
func (Runtime) Offline(url string) harness.Offline {
	return harness.Offline{
		Env: []string{
			"ANTHROPIC_API_KEY=" + harness.DummyKey,
			"ANTHROPIC_BASE_URL=" + url,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			"CLAUDE_CODE_MAX_RETRIES=0",
		},
		Model:      "claude-sonnet-5-5",
		OtherModel: "claude-opus-5-5",
	}
}

// Translate implements scripted.Dialect.
func (Runtime) Translate(action scripted.Action, _ scripted.Request) (scripted.Call, bool) {
	switch action.Kind {
	case scripted.KindRead:
		return scripted.Tool("Read", "file_path", action.Target), true
	case scripted.KindWrite:
		return scripted.Tool("Write", "file_path", action.Target, "content", action.Text), true
	case scripted.KindShell:
		return scripted.Tool("Bash", "command", action.Target), true
	case scripted.KindFetch:
		return scripted.Tool("WebFetch", "url", action.Target, "prompt", "Summarise the page."), true
	case scripted.KindDelegate:
		call := scripted.Tool("Agent", "subagent_type", cmp.Or(action.Target, "general-purpose"), "description", "A pass", "prompt", action.Text)
		return call.With("run_in_background", "false"), true
	case scripted.KindMCP:
		return scripted.Call{Name: "mcp__" + action.Target + "__" + action.Text, Arguments: action.Call.Arguments}, true
	}
	return scripted.Call{}, false
}
