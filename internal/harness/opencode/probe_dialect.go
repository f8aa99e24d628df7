package opencode

import (
	"cmp"
	"fmt"

	"agentlint/internal/harness"
	"agentlint/internal/scripted"
)

const offlineConfig = `{
  "model": "scripted/claude-sonnet-5-5",
  "enabled_providers": ["scripted"],
  "provider": {
    "scripted": {
      "npm": "@ai-sdk/openai-compatible",
      "options": {"baseURL": "%s/v1", "apiKey": %q},
      "models": {"claude-sonnet-5-5": {}, "claude-opus-5-5": {}}
    }
  }
}
`

// Offline implements harness.Scriptable.
func (Runtime) Offline(url string) harness.Offline {
	return harness.Offline{
		Env: []string{
			"OPENCODE_DISABLE_MODELS_FETCH=1",
			"OPENCODE_DISABLE_AUTOUPDATE=1",
			"OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
			"OPENCODE_DISABLE_LSP_DOWNLOAD=1",
			"npm_config_offline=true",
		},
		Home:       map[string]string{".config/opencode/opencode.json": fmt.Sprintf(offlineConfig, url, harness.DummyKey)},
		Model:      "scripted/claude-sonnet-5-5",
		OtherModel: "scripted/claude-opus-5-5",
	}
}

// Translate implements scripted.Dialect.
func (Runtime) Translate(action scripted.Action, _ scripted.Request) (scripted.Call, bool) {
	switch action.Kind {
	case scripted.KindRead:
		return scripted.Tool("read", "filePath", action.Target), true
	case scripted.KindWrite:
		return scripted.Tool("write", "filePath", action.Target, "content", action.Text), true
	case scripted.KindShell:
		return scripted.Tool("bash", "command", action.Target, "description", "A command"), true
	case scripted.KindFetch:
		return scripted.Tool("webfetch", "url", action.Target, "format", "text"), true
	case scripted.KindDelegate:
		return scripted.Tool("task", "subagent_type", cmp.Or(action.Target, "general"), "description", "A pass", "prompt", action.Text), true
	case scripted.KindMCP:
		return scripted.Call{Name: action.Target + "_" + action.Text, Arguments: action.Call.Arguments}, true
	}
	return scripted.Call{}, false
}
