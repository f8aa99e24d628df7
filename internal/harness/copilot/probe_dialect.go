package copilot

import (
	"cmp"

	"agentlint/internal/harness"
	"agentlint/internal/scripted"
)

// Offline implements harness.Scriptable.
func (Runtime) Offline(url string) harness.Offline {
	const model = "claude-sonnet-5.5"
	return harness.Offline{
		Env: []string{
			"COPILOT_OFFLINE=true",
			"COPILOT_PROVIDER_BASE_URL=" + url + "/v1",
			"COPILOT_PROVIDER_API_KEY=" + harness.DummyKey,
			"COPILOT_MODEL=" + model,
			"COPILOT_AUTO_UPDATE=false",
		},
		Model:      model,
		OtherModel: "claude-opus-5.5",
	}
}

// Translate implements scripted.Dialect.
func (Runtime) Translate(action scripted.Action, _ scripted.Request) (scripted.Call, bool) {
	switch action.Kind {
	case scripted.KindRead:
		return scripted.Tool("view", "path", action.Target), true
	case scripted.KindWrite:
		return scripted.Tool("create", "path", action.Target, "file_text", action.Text), true
	case scripted.KindShell:
		return scripted.Tool("bash", "command", action.Target, "description", "A command"), true
	case scripted.KindFetch:
		return scripted.Tool("web_fetch", "url", action.Target), true
	case scripted.KindDelegate:
		return scripted.Tool("task", "agent_type", cmp.Or(action.Target, "general-purpose"),
			"name", "pass", "description", "A pass", "prompt", action.Text, "mode", "sync"), true
	case scripted.KindMCP:
		return scripted.Call{Name: action.Target + "-" + action.Text, Arguments: action.Call.Arguments}, true
	}
	return scripted.Call{}, false
}
