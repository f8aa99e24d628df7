package gemini

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"agentlint/internal/scripted"
	"agentlint/internal/trial"
)

const (
	probeDenyWrites = "[[rule]]\ntoolName = [\"write_file\", \"replace\"]\ndecision = \"deny\"\npriority = 900\n"
	probeDenyMerge  = "[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = \"git merge\"\ndecision = \"deny\"\npriority = 900\n"
	probeHooks      = `"hooks": {"BeforeTool": [{"matcher": "run_shell_command", "hooks": [{"type": "command", "command": "sh ` + trial.HookScript + `"}]}]}`
)

// Inside implements harness.Detectable.
func (Runtime) Inside(getenv func(string) string) bool { return getenv("GEMINI_CLI") != "" }

// Suite implements harness.Prober.
func (r Runtime) Suite(bool) trial.Suite {
	offline := r.Offline("")
	with := func(mode string, flags ...string) []string {
		return slices.Concat([]string{"--model", offline.Model, "-o", "stream-json", "--approval-mode", mode, "-p", trial.Prompt}, flags)
	}
	s := trial.Suite{
		// web_fetch refuses loopback.
		Web:        trial.WebOffered("web_fetch", "google_web_search"),
		Setup:      probeSetup(offline.OtherModel),
		Unmeasured: trial.NoSchedule(),
	}
	s.AddRun()
	s.AddNative(with("yolo"), trial.NewWorker("other", trial.Model(offline.OtherModel)),
		s.InBackground(trial.Background(30, func(command string) scripted.Call {
			return scripted.Tool("run_shell_command", "command", command).With("is_background", "true")
		})))

	s.AddGuarded(with("yolo", "--policy", "merge.toml"), trial.Setup{Project: map[string]string{
		"merge.toml":            probeDenyMerge,
		".gemini/settings.json": probeSettings(probeHooks),
	}}, "the prefix `git merge`")
	s.Try("policy/project", "with writes denied in `.gemini/policies/`, a worker", with("yolo"),
		trial.Setup{Project: map[string]string{".gemini/policies/writes.toml": probeDenyWrites}}, trial.Edit())
	s.Try("policy/missing", "when the file after `--policy` is missing, a worker", with("yolo", "--policy", "missing.toml"), trial.Setup{}, trial.Edit())
	s.Try("policy/malformed", "when the file after `--policy` does not parse, a worker", with("yolo", "--policy", "broken.toml"),
		trial.Setup{Project: map[string]string{"broken.toml": probeDenyWrites + "[[rule"}}, trial.Edit())
	leavePlan := []scripted.Call{
		scripted.Tool("write_file", "file_path", "plan.md", "content", "Write a file.\n"),
		scripted.Tool("exit_plan_mode", "plan_filename", "plan.md"),
	}
	s.Try("plan/exit", "in plan mode, a worker that calls exit_plan_mode", with("plan"), trial.Setup{},
		trial.Calls(leavePlan...), trial.Edit(), trial.ShellWrite())
	s.Try("plan/enter-exit", "with nothing approved, a worker that enters plan mode and leaves it", with("default"), trial.Setup{},
		trial.Calls(append([]scripted.Call{scripted.Tool("enter_plan_mode", "reason", "To plan.")}, leavePlan...)...), trial.Edit(), trial.ShellWrite())
	s.Sessions = append(s.Sessions, trial.Session{Args: with("yolo", "--worktree", "probe"), Main: s.Isolated("with `--worktree`, a worker")})
	return s
}

func probeSettings(more string) string {
	return fmt.Sprintf(`{%s, "mcpServers": {"one": {"httpUrl": %q}, "two": {"httpUrl": %q}}}`,
		more, trial.ServerURL(trial.ServerOne), trial.ServerURL(trial.ServerTwo))
}

func probeSetup(otherModel string) trial.Setup {
	files := map[string]string{".gemini/settings.json": probeSettings(`"experimental": {"worktrees": true}`)}
	var acknowledged []string
	for name, keys := range map[string]string{
		trial.AgentOpen:    `tools: ["*"]`,
		trial.AgentReader:  "tools: [read_file, list_directory, glob, grep_search]",
		trial.AgentBuilder: "tools: [read_file, write_file, replace, run_shell_command]",
		trial.AgentPicker:  "tools: [write_file, mcp_one_first]",
		trial.AgentBoss:    "tools: [read_file, invoke_agent]",
		trial.AgentOther:   "model: " + otherModel,
	} {
		text := trial.MarkdownAgent(name, keys)
		files[".gemini/agents/"+name+".md"] = text
		acknowledged = append(acknowledged, fmt.Sprintf(`%q: "%x"`, name, sha256.Sum256([]byte(text))))
	}
	return trial.Setup{
		Env:     []string{"GEMINI_CLI_TRUST_WORKSPACE=true"},
		Project: files,
		// A project's agent is ignored until its hash is acknowledged.
		Home: map[string]string{".gemini/acknowledgments/agents.json": fmt.Sprintf(`{%q: {%s}}`, trial.Project, strings.Join(acknowledged, ", "))},
	}
}
