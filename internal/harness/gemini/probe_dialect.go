package gemini

import (
	"cmp"
	"strings"

	"agentlint/internal/harness"
	"agentlint/internal/scripted"
)

const offlineSettings = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"maxAttempts": 1, "enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}
`

// Offline implements harness.Scriptable.
func (Runtime) Offline(url string) harness.Offline {
	return harness.Offline{
		Env:        []string{"GEMINI_API_KEY=" + harness.DummyKey, "GOOGLE_GEMINI_BASE_URL=" + url},
		Home:       map[string]string{".gemini/settings.json": offlineSettings},
		Model:      "gemini-3.8-flash",
		OtherModel: "gemini-3.1-pro-preview",
	}
}

// Translate implements scripted.Dialect.
func (Runtime) Translate(action scripted.Action, _ scripted.Request) (scripted.Call, bool) {
	switch action.Kind {
	case scripted.KindRead:
		return scripted.Tool("read_file", "file_path", action.Target), true
	case scripted.KindWrite:
		return scripted.Tool("write_file", "file_path", action.Target, "content", action.Text), true
	case scripted.KindShell:
		return scripted.Tool("run_shell_command", "command", action.Target), true
	case scripted.KindFetch:
		return scripted.Tool("web_fetch", "prompt", "Summarise "+action.Target), true
	case scripted.KindDelegate:
		return scripted.Tool("invoke_agent", "agent_name", cmp.Or(action.Target, "generalist"), "prompt", action.Text), true
	case scripted.KindMCP:
		return scripted.Call{Name: "mcp_" + action.Target + "_" + action.Text, Arguments: action.Call.Arguments}, true
	}
	return scripted.Call{}, false
}

// Close implements scripted.Closer: a child hands its answer to a tool.
func (Runtime) Close(text string, request scripted.Request) (scripted.Call, bool) {
	call := scripted.Tool("complete_task", "result", text)
	// The general agent's result is an object, and that of an agent file is a string.
	if strings.Contains(request.Body, `"required":["response"]`) {
		call = call.With("result", string(scripted.Tool("", "response", text).Arguments))
	}
	return call, request.Offers(call.Name)
}
