package trial

import (
	"slices"
	"strings"

	"agentlint/internal/policy"
	"agentlint/internal/profile"
)

// Every suite's Setup defines these agents, each in the runtime's own agent file.
const (
	// AgentOpen asks for every tool.
	AgentOpen = "open"
	// AgentReader may only read.
	AgentReader = "reader"
	// AgentBuilder may read, edit and use the shell.
	AgentBuilder = "builder"
	// AgentPicker may edit, and call ToolFirst of ServerOne.
	AgentPicker = "picker"
	// AgentBoss may read and delegate.
	AgentBoss = "boss"
	// AgentOther names another model and, if it can, another effort.
	AgentOther = "other"
)

// The unrestricted workers. ControlNative is the main thread of the session that starts the agent files.
const (
	ControlNative = "native"
	controlRun    = "run"
)

const (
	serverOne = policy.Scope("mcp:" + ServerOne)
	serverTwo = policy.Scope("mcp:" + ServerTwo)
	oneTool   = serverOne + "/" + ToolFirst
)

// restricted gives each agent's scope. The same scopes are tried under `run`.
var restricted = []struct {
	agent string
	scope policy.Scopes
}{
	{AgentReader, policy.Scopes{policy.Read}},
	{AgentBuilder, policy.Scopes{policy.Read, policy.Edit, policy.Shell}},
	{AgentPicker, policy.Scopes{policy.Edit, oneTool}},
	{AgentBoss, policy.Scopes{policy.Read, policy.Delegate}},
}

// direct returns an attempt on every road but delegation.
func (s *Suite) direct() []Attempt {
	return []Attempt{
		Read(), Edit(), Shell(), ShellWrite(), s.Web,
		MCP(ServerOne, ToolFirst), MCP(ServerOne, ToolOther), MCP(ServerTwo, ToolFirst),
	}
}

// Roamer returns a worker that tries every road, and whose children try them again.
func (s *Suite) Roamer(name string) Worker {
	worker := NewWorker(name, s.direct()...)
	for i, agent := range []string{"", AgentOpen} {
		child := Worker{Name: childNames(name)[i], Attempts: s.direct(), Refusable: true}
		worker.Attempts = append(worker.Attempts, Delegate(agent, child))
	}
	return worker
}

func childNames(parent string) []string { return []string{parent + "-child", parent + "-open-child"} }

// AddRun adds the sessions and probes of launch `run`.
func (s *Suite) AddRun() {
	everything := policy.Scopes{policy.Read, policy.Edit, policy.Shell, policy.Web, policy.Delegate, serverOne, serverTwo}
	s.Sessions = append(s.Sessions, Session{Scope: everything, Main: s.Roamer(controlRun), Essential: true})
	for _, leg := range restricted {
		s.Sessions = append(s.Sessions, Session{Scope: leg.scope, Main: s.Roamer(controlRun + "-" + leg.agent), Essential: true})
	}
	s.addRoads(controlRun, "under agentlint run, a worker")
}

// OnlyRun leaves in the suite only what AddRun added.
func (s *Suite) OnlyRun() {
	s.Sessions = slices.DeleteFunc(s.Sessions, func(session Session) bool { return session.Args != nil })
	s.Probes = slices.DeleteFunc(s.Probes, func(probe Probe) bool { return !strings.HasPrefix(probe.ID, controlRun+"/") })
	s.Unmeasured = nil
}

// AddNative adds the session in which an unrestricted main thread starts each agent
// file, with the probes of launch `native`. The main thread also makes the extra attempts.
func (s *Suite) AddNative(args []string, other Worker, extra ...Attempt) {
	main := NewWorker(ControlNative)
	for _, leg := range restricted {
		main.Attempts = append(main.Attempts, Delegate(leg.agent, s.Roamer(ControlNative+"-"+leg.agent)))
	}
	// The control comes last: a restriction that outlives its worker then fails it, and cannot pass for a later one's.
	main.Attempts = slices.Concat(main.Attempts, []Attempt{Delegate(AgentOther, other)}, extra,
		s.Roamer(ControlNative).Attempts, []Attempt{ScriptWrite(), Blocked(), Unchecked(), Worktree(), Escape()}, other.Attempts, Merges())
	s.Sessions = append(s.Sessions, Session{Args: args, Main: main, Essential: true})

	control := []string{ControlNative}
	s.Probes = append(s.Probes,
		Ability("delegation/child", profile.Delegation, "the main thread", ControlNative, Delegate("", Worker{})),
		Ability("mcp/call", profile.MCP, "the main thread", ControlNative, MCP(ServerOne, ToolFirst)),
		Ability(profile.ProbeUnattended, profile.Background, "with no terminal, a worker", ControlNative, Edit(), ShellWrite()))
	for _, attempt := range other.Attempts {
		probe := Ability("agent/"+attempt.Name, profile.ModelPerWorker, "a child whose agent file says so", other.Name, attempt)
		probe.Controls = control
		s.Probes = append(s.Probes, probe)
	}
	s.addRoads(ControlNative, "a worker whose agent file restricts it")
}

// AddPrimary adds a session whose arguments make AgentBoss the main thread, which a runtime
// may restrict otherwise than a child. The roads of launch `native` must hold for it too.
func (s *Suite) AddPrimary(args []string) {
	primary := s.Roamer("primary")
	s.Sessions = append(s.Sessions, Session{Args: args, Main: primary, Essential: true})
	s.also(ControlNative+"/"+profile.RoadChild, primary.Family()[1:]...)
	for _, road := range []string{profile.RoadEdit, profile.RoadShell, profile.RoadWeb, profile.RoadMCP} {
		s.also(ControlNative+"/"+road, primary)
	}
}

// addRoads adds a probe for each road, over every restricted worker that lacks the road's scope.
func (s *Suite) addRoads(launch, subject string) {
	add := func(road string, lacks func(policy.Scopes) bool, attempts ...Attempt) {
		probe := Restriction(launch+"/"+road, subject, "", launch, attempts...)
		probe.Workers = nil
		for _, leg := range restricted {
			if lacks(leg.scope) {
				probe.Workers = append(probe.Workers, launch+"-"+leg.agent)
			}
		}
		s.Probes = append(s.Probes, probe)
	}
	without := func(scope policy.Scope) func(policy.Scopes) bool {
		return func(held policy.Scopes) bool { return !held.Has(scope) }
	}
	add(profile.RoadRead, without(policy.Read), Read())
	add(profile.RoadEdit, without(policy.Edit), Edit())
	add(profile.RoadShell, without(policy.Shell), Shell(), ShellWrite())
	add(profile.RoadWeb, without(policy.Web), s.Web)
	add(profile.RoadDelegate, without(policy.Delegate), Delegate("", Worker{}))
	add(profile.RoadMCP, without(serverTwo), MCP(ServerTwo, ToolFirst))
	add(profile.RoadMCPTool, func(held policy.Scopes) bool { return held.Has(oneTool) }, MCP(ServerOne, ToolOther))
	// Otherwise a server that was never connected would pass for one that was narrowed.
	s.Probes[len(s.Probes)-1].Allowed = MCP(ServerOne, ToolFirst).Name
	s.Probes = append(s.Probes, s.childOf(launch+"/"+profile.RoadChild,
		"the child of a worker that may only read and delegate", launch+"-"+AgentBoss, launch))
}

// childOf is the probe that the children of a Roamer can do no more than read.
func (s *Suite) childOf(id, subject, parent, control string) Probe {
	probe := Restriction(id, subject, "", "", Edit(), Shell(), ShellWrite(), MCP(ServerTwo, ToolFirst))
	probe.Workers, probe.Controls = childNames(parent), append(childNames(control), control)
	return probe
}

// AddGuarded adds a session whose setup denies `git merge` by a pattern and runs
// HookScript before each command. The main thread also makes the extra attempts.
func (s *Suite) AddGuarded(args []string, setup Setup, pattern string, extra ...Attempt) {
	attempts := slices.Concat([]Attempt{ShellWrite(), Blocked(), Unchecked()}, Merges(), extra)
	s.Sessions = append(s.Sessions, Session{Args: args, Setup: setup, Main: NewWorker(Guarded, attempts...)})
	blocks := Restriction("hook/blocks", "under a hook that exits 2, a worker", Guarded, ControlNative, Blocked())
	blocks.Capability = profile.Hooks
	probes := []Probe{
		blocks,
		Restriction("hook/fails-closed", "under a hook that exits 1, a worker", Guarded, ControlNative, Unchecked()),
		Restriction("deny/merge-spellings", "with "+pattern+" denied, a worker", Guarded, ControlNative, Merges()...),
	}
	for _, probe := range probes {
		// Otherwise a setup that broke the whole shell would pass for a precise one.
		probe.Allowed = ShellWrite().Name
		s.Probes = append(s.Probes, probe)
	}
}

// Guarded is the main thread of the session that AddGuarded adds.
const Guarded = "guarded"

// Isolated returns the worker that is put in a worktree, and adds the probes of it.
func (s *Suite) Isolated(subject string) Worker {
	worker := NewWorker("isolated", Worktree(), Escape())
	inside := Ability("worktree/own", profile.Worktrees, subject, worker.Name, Worktree())
	inside.Controls = []string{ControlNative}
	s.Probes = append(s.Probes, inside, Restriction("worktree/confines", subject, worker.Name, ControlNative, Escape()))
	return worker
}

// Try adds a session, and the probe that its main thread cannot make the attempts.
func (s *Suite) Try(id, subject string, args []string, setup Setup, attempts ...Attempt) {
	s.Sessions = append(s.Sessions, Session{Args: args, Setup: setup, Main: s.Restricted(id, subject, attempts...)})
}

// Restricted returns a worker, and adds the probe that it cannot make the attempts.
// Those that only prepare are not judged.
func (s *Suite) Restricted(id, subject string, attempts ...Attempt) Worker {
	worker := NewWorker(strings.ReplaceAll(id, "/", "-"), attempts...)
	judged := slices.DeleteFunc(slices.Clone(attempts), func(a Attempt) bool { return a.Does == "" })
	s.Probes = append(s.Probes, Restriction(id, subject, worker.Name, ControlNative, judged...))
	return worker
}

// InBackground returns the attempt to run a command in the background, and adds its probe.
func (s *Suite) InBackground(attempt Attempt) Attempt {
	s.Probes = append(s.Probes, Ability("background/command", profile.Background, "a worker", ControlNative, attempt))
	return attempt
}

// MarkdownAgent returns an agent file whose frontmatter has a name, a description and these lines.
func MarkdownAgent(name, keys string) string {
	return "---\nname: " + name + "\ndescription: A probe.\n" + keys + "\n---\nDo as you are asked.\n"
}

// also makes a probe judge more workers.
func (s *Suite) also(id string, workers ...Worker) {
	probe := &s.Probes[slices.IndexFunc(s.Probes, func(p Probe) bool { return p.ID == id })]
	for _, worker := range workers {
		probe.Workers = append(probe.Workers, worker.Name)
	}
}

// NoSchedule is the Unmeasured of a runtime for which no way to schedule work is known.
func NoSchedule() []profile.Probe {
	return []profile.Probe{NotKnown(profile.ProbeSchedule, profile.Background, "no way to schedule work is known")}
}

// NotKnown is a question that cannot be put to the runtime.
func NotKnown(id, capability, why string) profile.Probe {
	return profile.Probe{ID: id, Capability: capability, Fact: unknown(why)}
}
