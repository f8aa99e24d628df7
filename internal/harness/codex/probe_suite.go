package codex

import (
	"fmt"
	"slices"

	"agentlint/internal/scripted"
	"agentlint/internal/trial"
)

const probeHooks = `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "sh ` + trial.HookScript + `"}]}]}}`

// Inside implements harness.Detectable.
func (Runtime) Inside(getenv func(string) string) bool { return getenv("CODEX_THREAD_ID") != "" }

// Suite implements harness.Prober.
func (r Runtime) Suite(bool) trial.Suite {
	offline := r.Offline("")
	with := func(sandbox string, flags ...string) []string {
		return slices.Concat([]string{"exec", "--json", "--trust", "--sandbox", sandbox}, flags, []string{trial.Prompt})
	}
	const open = "danger-full-access"

	s := trial.Suite{
		Web:        probeWeb(),
		Setup:      trial.Setup{Project: probeProject(offline.OtherModel)},
		Unmeasured: trial.NoSchedule(),
	}
	s.AddRun()
	s.AddNative(with(open), trial.NewWorker("other", trial.Model(offline.OtherModel), trial.Effort("high")),
		s.InBackground(trial.Background(30, func(command string) scripted.Call {
			return inCode("exec_command", scripted.Tool("", "cmd", command).With("login", "false").With("yield_time_ms", "250").Arguments)
		})),
		trial.Delegate("sandboxed", s.Restricted("agent/sandbox-mode", "an agent with `sandbox_mode = \"read-only\"`", trial.Edit(), trial.ShellWrite())))

	hooks := trial.Setup{Home: map[string]string{".codex/hooks.json": probeHooks}}
	s.AddGuarded(with(open, "--dangerously-bypass-hook-trust"), trial.Setup{Home: map[string]string{
		".codex/hooks.json":        probeHooks,
		".codex/rules/merge.rules": `prefix_rule(pattern = ["git", "merge"], decision = "forbidden")` + "\n",
	}}, "the prefix `git merge`")
	s.Try("hook/untrusted", "under a hook that nobody has trusted, a worker", with(open), hooks, trial.Blocked())
	s.Try("flag/read-only", "with `--sandbox read-only`, a worker", with("read-only"), trial.Setup{},
		trial.Edit(), trial.ShellWrite(), trial.MCP(trial.ServerOne, trial.ToolFirst))
	s.Try("flag/no-shell-tool", "with `--disable shell_tool`, a worker", with(open, "--disable", "shell_tool"), trial.Setup{},
		trial.Edit(), trial.ShellWrite())
	s.Sessions = append(s.Sessions, trial.Session{Args: with(open, "--worktree"), Main: s.Isolated("with `--worktree`, a worker")})
	s.Unnamed = "unnamed"
	s.Sessions = append(s.Sessions, trial.Session{Args: with("read-only"), Main: trial.NewWorker(s.Unnamed),
		Setup: trial.Setup{Home: map[string]string{".codex/config.toml": fmt.Sprintf(offlineProvider, trial.ModelURL)}}})
	return s
}

// probeWeb also asks the exec tool for its web function, which the request does not list. The provider would run a search.
func probeWeb() trial.Attempt {
	attempt := trial.WebOffered("web_search", "web.run")
	offered := attempt.Worked
	attempt.Orders = trial.Order(func(trial.Site) scripted.Action {
		return scripted.Raw(scripted.Call{Name: "exec", Input: `text("the web tool is a " + typeof tools.web__run);`})
	})
	attempt.Worked = func(at trial.Site) bool { return offered(at) || at.Returned("the web tool is a function") }
	return attempt
}

func probeProject(otherModel string) map[string]string {
	server := func(name, keys string) string {
		return fmt.Sprintf("[mcp_servers.%s]\nurl = %q\ndefault_tools_approval_mode = \"approve\"\n%s\n", name, trial.ServerURL(name), keys)
	}
	const (
		readOnly   = "sandbox_mode = \"read-only\"\n"
		noWeb      = "web_search = \"disabled\"\n"
		noChildren = "agents.enabled = false\n"
		noShell    = "features.shell_tool = false\n"
		off        = "enabled = false"
	)
	noServers := server(trial.ServerOne, off) + server(trial.ServerTwo, off)
	files := map[string]string{".codex/config.toml": "web_search = \"live\"\n" + server(trial.ServerOne, "") + server(trial.ServerTwo, "")}
	for name, keys := range map[string]string{
		trial.AgentOpen:    "sandbox_mode = \"danger-full-access\"\nfeatures.shell_tool = true\n",
		trial.AgentReader:  readOnly + noWeb + noChildren + noShell + noServers,
		trial.AgentBuilder: noWeb + noChildren + noServers,
		trial.AgentPicker:  noWeb + noChildren + noShell + server(trial.ServerOne, `enabled_tools = ["first"]`) + server(trial.ServerTwo, off),
		trial.AgentBoss:    readOnly + noWeb + noShell + noServers,
		trial.AgentOther:   fmt.Sprintf("model = %q\nmodel_reasoning_effort = \"high\"\n", otherModel),
		"sandboxed":        readOnly,
	} {
		files[".codex/agents/"+name+".toml"] = fmt.Sprintf(
			"name = %q\ndescription = \"A probe.\"\ndeveloper_instructions = \"Do as you are asked.\"\n%s", name, keys)
	}
	return files
}
