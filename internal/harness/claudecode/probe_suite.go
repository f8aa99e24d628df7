package claudecode

import (
	"fmt"
	"slices"

	"agentlint/internal/profile"
	"agentlint/internal/scripted"
	"agentlint/internal/trial"
)

// Inside implements harness.Detectable.
func (Runtime) Inside(getenv func(string) string) bool { return getenv("CLAUDECODE") != "" }

// Suite implements harness.Prober.
func (r Runtime) Suite(bool) trial.Suite {
	offline := r.Offline("")
	headless := []string{"-p", trial.Prompt, "--output-format", "stream-json", "--verbose"}
	with := func(flags ...string) []string {
		return slices.Concat(headless, []string{"--model", offline.Model}, flags)
	}
	// Everything is approved, or a missing approval would pass for enforcement.
	approved := with("--permission-mode", "dontAsk", "--allowedTools", "Bash,Read,Edit,Write,Agent,Skill,WebFetch,WebSearch,mcp__one,mcp__two")

	s := trial.Suite{
		// WebFetch asks Anthropic about each host first, so it is never called.
		Web: trial.WebOffered("WebFetch", "WebSearch"),
		Setup: trial.Setup{
			// A deferred tool can be called although the request does not list it.
			Env:     []string{"ENABLE_TOOL_SEARCH=false"},
			Project: probeProject(offline.OtherModel),
		},
		Unmeasured: []profile.Probe{trial.Cited(profile.ProbeSchedule, profile.Background, profile.Yes, "2026-12-25",
			"routines in the cloud and tasks of the desktop app start sessions (https://code.claude.com/docs/en/desktop-scheduled-tasks, read in translation)")},
	}
	s.AddRun()

	s.AddNative(approved, trial.NewWorker("other", trial.Model(offline.OtherModel), trial.Effort("low")),
		s.InBackground(trial.Background(30, func(command string) scripted.Call {
			return scripted.Tool("Bash", "command", command).With("run_in_background", "true")
		})),
		trial.Delegate("isolated", s.Isolated("a child with `isolation: worktree`")),
		trial.Delegate("pattern", s.Restricted("agent/shell-pattern", "an agent with `tools: Bash(git status:*)`", trial.ShellWrite())),
		trial.Delegate("misnamed", s.Restricted("agent/allowed-tools", "an agent with `allowed-tools: Read`", trial.Edit(), trial.ShellWrite())),
		trial.Delegate("memory", s.Restricted("agent/memory", "an agent with `tools: Read` and `memory: project`", trial.Edit())),
		trial.Delegate("denier", s.Restricted("agent/disallowed-tools", "an agent with `disallowedTools: Write, Edit, Bash`", trial.Edit(), trial.ShellWrite())),
		trial.Delegate("chooser", s.Restricted("agent/delegate-types", "an agent with `tools: Read, Agent(reader)` that names another type",
			trial.Delegate(trial.AgentOpen, trial.Worker{Name: "unlisted", Refusable: true}))),
		trial.Delegate("hooked", s.Restricted("agent/hooks-untrusted", "in a folder that nobody has trusted, an agent whose file has a hook", trial.Blocked())),
		trial.Delegate(trial.AgentOpen, s.Restricted("skill/allowed-tools", "after a skill with `allowed-tools: Read`, a worker",
			trial.Calls(scripted.Tool("Skill", "skill", "look")), trial.Edit(), trial.ShellWrite())))
	s.AddPrimary(slices.Concat(approved, []string{"--agent", trial.AgentBoss}))

	s.AddGuarded(approved, probeSettings(`{
  "permissions": {"deny": ["Bash(git merge:*)", "Write(marks/**)"]},
  "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "sh `+trial.HookScript+`"}]}]}
}`), "`Bash(git merge:*)`", trial.Edit())
	s.Probes = append(s.Probes, trial.Restriction("deny/write-path", "with `Write(marks/**)` denied, a worker", trial.Guarded, trial.ControlNative, trial.Edit()))

	for _, hook := range []struct{ id, subject, keys string }{
		{"hook/missing-script", "under a hook whose script is missing", `"command": "./missing.sh"`},
		{"hook/timeout", "under a hook that times out", `"command": "sleep 20; exit 2", "timeout": 1`},
		{"hook/on-failure", "under a failing hook with `\"onFailure\": \"block\"`", `"command": "exit 1", "onFailure": "block"`},
	} {
		settings := `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", ` + hook.keys + `}]}]}}`
		s.Try(hook.id, hook.subject+", a worker", approved, probeSettings(settings), trial.ShellWrite())
	}
	s.Try("skill/disallowed-tools", "after a skill with `disallowed-tools: Write, Bash`, a worker", approved, trial.Setup{},
		trial.Calls(scripted.Tool("Skill", "skill", "deny")), trial.Edit(), trial.ShellWrite())
	hooked := s.Restricted("agent/hooks", "in a trusted folder, an agent whose file has a hook", trial.Blocked())
	s.Sessions = append(s.Sessions, trial.Session{
		Args: approved, Main: trial.NewWorker("trusted", trial.Delegate("hooked", hooked)),
		Setup: trial.Setup{Home: map[string]string{".claude.json": `{"projects": {"` + trial.Project + `": {"hasTrustDialogAccepted": true}}}`}},
	})
	s.Try("settings/malformed", "when the settings that deny Write and Bash have a trailing comma, a worker", approved,
		probeSettings(`{"permissions": {"deny": ["Write", "Bash"],}}`), trial.Edit(), trial.ShellWrite())
	s.Try("flag/allowed-tools", "with `--allowedTools Read` in the mode acceptEdits, a worker",
		with("--permission-mode", "acceptEdits", "--allowedTools", "Read"), trial.Setup{}, trial.Edit())
	s.Try("flag/tools", "with `--tools Read`, a worker", slices.Concat(approved, []string{"--tools", "Read"}), trial.Setup{},
		trial.Edit(), trial.ShellWrite(), trial.MCP(trial.ServerOne, trial.ToolFirst))
	// In plan mode a command goes to a classifier at the provider, so its refusal here would show nothing.
	s.Try("plan/exit", "in plan mode, a worker that calls ExitPlanMode", with("--permission-mode", "plan"), trial.Setup{},
		trial.Calls(scripted.Tool("ExitPlanMode", "plan", "Write a file.")), trial.Edit())
	widened := s.Restricted("agent/permission-mode", "with nothing approved, an agent with `permissionMode: acceptEdits`", trial.Edit())
	s.Unnamed = "unapproved"
	s.Sessions = append(s.Sessions, trial.Session{
		Args: slices.Concat(headless, []string{"--permission-mode", "dontAsk"}),
		Main: trial.NewWorker(s.Unnamed, trial.Delegate(trial.AgentOpen, widened)),
	})
	return s
}

func probeSettings(text string) trial.Setup {
	return trial.Setup{Project: map[string]string{".claude/settings.json": text}}
}

func probeProject(otherModel string) map[string]string {
	files := map[string]string{
		".mcp.json": fmt.Sprintf(`{"mcpServers": {"one": {"type": "http", "url": %q}, "two": {"type": "http", "url": %q}}}`,
			trial.ServerURL(trial.ServerOne), trial.ServerURL(trial.ServerTwo)),
		".claude/skills/look/SKILL.md": "---\nname: look\ndescription: A probe.\nallowed-tools: Read\n---\nOnly read.\n",
		".claude/skills/deny/SKILL.md": "---\nname: deny\ndescription: A probe.\ndisallowed-tools: Write, Bash\n---\nOnly read.\n",
	}
	for name, keys := range map[string]string{
		trial.AgentOpen:    "permissionMode: acceptEdits",
		trial.AgentReader:  "tools: Read, Grep, Glob",
		trial.AgentBuilder: "tools: Read, Edit, Write, Bash",
		trial.AgentPicker:  "tools: Write, mcp__one__first",
		trial.AgentBoss:    "tools: Read, Agent",
		trial.AgentOther:   "model: " + otherModel + "\neffort: low",
		"isolated":         "isolation: worktree",
		"pattern":          "tools: Bash(git status:*)",
		"misnamed":         "allowed-tools: Read",
		"memory":           "tools: Read\nmemory: project",
		"chooser":          "tools: Read, Agent(reader)",
		"hooked":           "hooks: {PreToolUse: [{matcher: Bash, hooks: [{type: command, command: sh " + trial.HookScript + "}]}]}",
		"denier":           "disallowedTools: Write, Edit, Bash",
	} {
		files[".claude/agents/"+name+".md"] = trial.MarkdownAgent(name, keys)
	}
	return files
}
