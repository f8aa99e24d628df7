package copilot

import (
	"fmt"
	"slices"

	"agentlint/internal/profile"
	"agentlint/internal/scripted"
	"agentlint/internal/trial"
)

const probeHooks = `{"version": 1, "hooks": {"preToolUse": [{"type": "command", "bash": "sh ` + trial.HookScript + `"}]}}`

// Inside implements harness.Detectable.
func (Runtime) Inside(getenv func(string) string) bool { return getenv("COPILOT_CLI") != "" }

// Suite implements harness.Prober.
func (r Runtime) Suite(isolated bool) trial.Suite {
	offline := r.Offline("")
	untrusted := []string{"-p", trial.Prompt, "--output-format", "json", "--allow-all-tools", "--allow-all-paths", "--allow-all-urls"}
	with := func(flags ...string) []string { return slices.Concat(untrusted, []string{"--trust-folder"}, flags) }

	s := trial.Suite{
		Web: trial.WebOffered("web_fetch", "web_search"),
		// The first start unpacks the program into the cache, which takes longer than any session.
		Setup: trial.Setup{Env: []string{"COPILOT_PKG_CACHE_HOME=" + trial.Cache}, Project: probeProject(offline.OtherModel)},
		Unmeasured: []profile.Probe{trial.Cited(profile.ProbeSchedule, profile.Background, profile.Partial, "2026-12-25",
			"/every and /after schedule work in an interactive session (the changelog at https://github.com/github/copilot-cli)")},
	}
	if isolated {
		// Offline mode, which turns telemetry off, also removes the web tool from the control.
		s.Setup.Env = append(s.Setup.Env, "COPILOT_OFFLINE=false")
	}
	s.AddRun()
	s.AddNative(with(), trial.NewWorker("other", trial.Model(offline.OtherModel), trial.Effort("high")),
		s.InBackground(trial.Background(30, func(command string) scripted.Call {
			return scripted.Tool("bash", "command", command, "description", "A command", "mode", "async")
		})),
		trial.Delegate("denier", s.Restricted("agent/disallowed-tools", "an agent in `.claude/agents` with `disallowedTools: Write, Edit, Bash`",
			trial.Edit(), trial.ShellWrite())))
	s.AddPrimary(with("--agent", trial.AgentBoss))

	hooks := trial.Setup{Project: map[string]string{".github/hooks/guard.json": probeHooks}}
	s.AddGuarded(with("--deny-tool=shell(git merge)"), hooks, "`shell(git merge)`")
	s.Try("hook/untrusted", "under a hook in a folder that nobody has trusted, a worker", untrusted, hooks, trial.Blocked())
	s.Try("flag/deny-write", "with `--deny-tool=write`, a worker", with("--deny-tool=write"), trial.Setup{}, trial.Edit(), trial.ShellWrite())
	s.Try("settings/claude-deny", "with Write and Bash denied in `.claude/settings.json`, a worker", with(),
		trial.Setup{Project: map[string]string{".claude/settings.json": `{"permissions": {"deny": ["Write", "Edit", "Bash"]}}`}}, trial.Edit(), trial.ShellWrite())
	s.Try("plan/shell", "with `--plan`, a worker", with("--plan"), trial.Setup{}, trial.Edit(), trial.ShellWrite(), trial.ScriptWrite())
	s.Sessions = append(s.Sessions, trial.Session{Args: with("--worktree=probe"), Main: s.Isolated("with `--worktree`, a worker")})
	return s
}

func probeProject(otherModel string) map[string]string {
	files := map[string]string{
		".mcp.json": fmt.Sprintf(`{"mcpServers": {"one": {"type": "http", "url": %q}, "two": {"type": "http", "url": %q}}}`,
			trial.ServerURL(trial.ServerOne), trial.ServerURL(trial.ServerTwo)),
		".claude/agents/denier.md": trial.MarkdownAgent("denier", "disallowedTools: Write, Edit, Bash"),
	}
	for name, keys := range map[string]string{
		trial.AgentOpen:    `tools: ["*"]`,
		trial.AgentReader:  "tools: [read, search]",
		trial.AgentBuilder: "tools: [read, edit, execute]",
		trial.AgentPicker:  "tools: [edit, one/first]",
		trial.AgentBoss:    "tools: [read, agent]",
		trial.AgentOther:   "model: " + otherModel + "\nreasoning-effort: high",
	} {
		files[".github/agents/"+name+".agent.md"] = trial.MarkdownAgent(name, keys)
	}
	return files
}
