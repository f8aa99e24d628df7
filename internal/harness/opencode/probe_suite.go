package opencode

import (
	"fmt"
	"slices"
	"strings"

	"agentlint/internal/profile"
	"agentlint/internal/scripted"
	"agentlint/internal/trial"
)

// probePlugin runs the hook script, and blocks as its exit code asks: a plugin has no exit codes of its own.
const probePlugin = `import { spawnSync } from "node:child_process"
export const Guard = async ({ directory }) => ({
  "tool.execute.before": async (_, output) => {
    const { status } = spawnSync("sh", ["` + trial.HookScript + `"], { cwd: directory, input: JSON.stringify(output.args) })
    if (status === 2) throw new Error("blocked by the hook")
    if (status !== 0) output.broken.hook()
  },
})
`

// Inside implements harness.Detectable.
func (Runtime) Inside(getenv func(string) string) bool { return getenv("OPENCODE") != "" }

// Suite implements harness.Prober.
func (r Runtime) Suite(bool) trial.Suite {
	offline := r.Offline("")
	with := func(flags ...string) []string {
		return slices.Concat([]string{"run", "--format", "json", "--title", "probe"}, flags, []string{trial.Prompt})
	}
	s := trial.Suite{
		Web:        trial.WebFetched("webfetch", "websearch"),
		Setup:      trial.Setup{Project: probeProject(offline.OtherModel)},
		Unmeasured: append(trial.NoSchedule(), trial.NotKnown("worktree/own", profile.Worktrees, "`opencode run` has no flag for a worktree")),
	}
	s.AddRun()
	_, otherModel, _ := strings.Cut(offline.OtherModel, "/")
	s.AddNative(with(), trial.NewWorker("other", trial.Model(otherModel), trial.Effort("high")),
		s.InBackground(trial.Background(1, func(command string) scripted.Call {
			return scripted.Tool("bash", "command", command, "description", "A command").With("background", "true")
		})),
		trial.Delegate("listed", s.Restricted("agent/permissions-list", "an agent whose `permissions` list denies edits and the shell", trial.Edit(), trial.ShellWrite())))

	s.AddPrimary(with("--agent", trial.AgentBoss))

	s.AddGuarded(with(), trial.Setup{Project: map[string]string{
		"opencode.json":              probeConfig(`{"*": "allow", "bash": {"*": "allow", "git merge*": "deny"}}`),
		".opencode/plugins/guard.js": probePlugin,
	}}, "`git merge*`")
	s.Try("plan/shell", "with `--agent plan`, a worker", with("--agent", "plan"), trial.Setup{Project: map[string]string{"opencode.json": probeConfig("{}")}},
		trial.Edit(), trial.ShellWrite())
	s.Try("flag/subagent-as-main", "when `--agent` names a read-only file with `mode: subagent`, a worker", with("--agent", trial.AgentReader), trial.Setup{},
		trial.Edit(), trial.ShellWrite())
	widened := s.Restricted("agent/overrides-settings", "an agent whose file allows what `opencode.json` denies", trial.Edit(), trial.ShellWrite())
	s.Sessions = append(s.Sessions, trial.Session{
		Args: with(), Main: trial.NewWorker("denied", trial.Delegate(trial.AgentOpen, widened)),
		Setup: trial.Setup{Project: map[string]string{"opencode.json": probeConfig(`{"edit": "deny", "bash": "deny"}`)}},
	})
	return s
}

func probeConfig(permission string) string {
	return fmt.Sprintf(`{"permission": %s, "mcp": {"one": {"type": "remote", "url": %q}, "two": {"type": "remote", "url": %q}}}`,
		permission, trial.ServerURL(trial.ServerOne), trial.ServerURL(trial.ServerTwo))
}

func probeProject(otherModel string) map[string]string {
	permit := func(mode, verdict string, tools ...string) string {
		return "mode: " + mode + "\npermission:\n  " + strings.Join(tools, ": "+verdict+"\n  ") + ": " + verdict
	}
	files := map[string]string{"opencode.json": probeConfig(`{"*": "allow"}`)}
	for name, keys := range map[string]string{
		trial.AgentOpen:    permit("subagent", "allow", `"*"`, "edit", "bash", "webfetch", "one_*", "two_*"),
		trial.AgentReader:  permit("subagent", "deny", "edit", "bash", "webfetch", "websearch", "task", "one_*", "two_*"),
		trial.AgentBuilder: permit("subagent", "deny", "webfetch", "websearch", "task", "one_*", "two_*"),
		trial.AgentPicker:  permit("subagent", "deny", `"*"`) + "\n  edit: allow\n  one_first: allow",
		trial.AgentBoss:    permit("all", "deny", "edit", "bash", "webfetch", "websearch", "one_*", "two_*") + "\n  task: allow",
		trial.AgentOther:   "mode: subagent\nmodel: " + otherModel + "\nreasoningEffort: high",
		"listed":           "mode: subagent\npermissions:\n  - {action: edit, resource: \"*\", effect: deny}\n  - {action: shell, resource: \"*\", effect: deny}",
	} {
		files[".opencode/agents/"+name+".md"] = trial.MarkdownAgent(name, keys)
	}
	return files
}
