// Package repo is a repository as it was loaded: plain values over which the rules run, with no I/O.
package repo

import (
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"agentlint/internal/diag"
	"agentlint/internal/harness"
	"agentlint/internal/harness/all"
	"agentlint/internal/lock"
	"agentlint/internal/models"
	"agentlint/internal/policy"
	"agentlint/internal/profile"
	"agentlint/internal/runlog"
	"agentlint/internal/source"
)

// Repo is one root. Its paths have forward slashes and are relative to Root.
type Repo struct {
	Root  string
	Today time.Time
	Tree  *Tree
	// Files holds every file that was read and kept.
	Files map[string]*source.File
	// Digests holds those of the files that are mirrored or locked.
	Digests map[string]string

	// Policy is nil if there is none. If it has faults, it holds what was left without them.
	Policy     *policy.Policy
	PolicyPath string
	// PolicyData is the policy as it was written.
	PolicyData *source.Node
	// PolicyBroken is set if the policy breaks its schema or cannot be read.
	PolicyBroken bool

	// Docs are in order of path. Skills and Agents are those of that kind.
	Docs, Skills, Agents []*Doc
	Misnamed             []Misnamed
	Hooks                []Hook
	// Tables are the Markdown files that hold a mapping table's marker.
	Tables []*source.File

	// Profiles has every runtime. Stored lists those whose profile is the repository's own.
	Profiles map[string]*profile.Profile
	Stored   []string
	// Lock is nil if there is none, and Fingerprint is taken only if there is one or it was asked for.
	Lock        *lock.Lock
	Fingerprint lock.Fingerprint
	Runs        []Run
	// Commits are the recent ones that name a run, if the team commits its logs.
	Commits []Commit
	Remote  bool

	// Faults were found while reading, and carry their rule.
	Faults  []diag.Finding
	Skipped []diag.Skip
	// Nested are the folders below that have a policy of their own.
	Nested []string

	namesOnce sync.Once
	names     map[harness.Kind]*Names
}

// Misnamed is a file that a runtime would load under another name.
type Misnamed struct {
	Path, Want string
	Kind       harness.Kind
}

// Run is one run-log.
type Run struct {
	ID, Path string
	Events   []runlog.Event
	// Live is set while a process is writing it, and if it could not be read.
	Live bool
}

// Commit is a commit that names a run in its trailer.
type Commit struct{ ID, Run string }

// Runtimes returns those that the policy lists. Without a list they are those that it or the files speak of.
func (r *Repo) Runtimes() []string {
	listed := func(id string) bool { return all.ByID(id) != nil }
	if r.Policy != nil && len(r.Policy.Runtimes) > 0 {
		var ids []string
		for _, id := range r.Policy.Runtimes {
			if listed(id) && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
		return ids
	}
	for _, used := range []func(string) bool{r.namesRuntime, r.hasFilesOf} {
		if ids := slices.DeleteFunc(all.IDs(), func(id string) bool { return !used(id) }); len(ids) > 0 {
			return ids
		}
	}
	return all.IDs()[:1]
}

func (r *Repo) namesRuntime(id string) bool {
	if r.Policy == nil {
		return false
	}
	for _, tier := range r.Policy.Tiers {
		if _, ok := tier[id]; ok {
			return true
		}
	}
	for _, leg := range r.Policy.Legs {
		if _, ok := leg.Agent[id]; ok {
			return true
		}
	}
	return false
}

func (r *Repo) hasFilesOf(id string) bool {
	return slices.ContainsFunc(r.Docs, func(doc *Doc) bool {
		return doc.Kind != harness.Workflow && doc.Kind != harness.Instructions && doc.By(id) != nil
	})
}

// Skill finds a skill by its name or its folder's, or returns nil. It prefers the copy that the runtime would load.
func (r *Repo) Skill(name, runtime string) *Doc {
	var best *Doc
	top := 0
	for _, doc := range r.Skills {
		bare := strings.TrimPrefix(name, doc.Plugin+":")
		if doc.Folder() != bare && doc.Name() != bare {
			continue
		}
		score := 1
		for weight, holds := range []bool{doc.Base == ".", !doc.Loose, doc.By(runtime) != nil} {
			if holds {
				score += 1 << weight
			}
		}
		if score > top {
			best, top = doc, score
		}
	}
	return best
}

// Server finds an MCP server, or returns nil. It prefers the runtime's own configuration, and that at the root.
func (r *Repo) Server(name, runtime string) *harness.Server {
	var found *harness.Server
	for _, doc := range r.Docs {
		for _, reading := range doc.Readings {
			i := slices.IndexFunc(reading.Servers, func(server harness.Server) bool { return server.Name == name })
			if i >= 0 && doc.Base == "." && (found == nil || reading.Runtime == runtime) {
				found = &reading.Servers[i]
			}
		}
	}
	return found
}

// Agent returns a runtime's reading of a leg's native file, or nil.
func (r *Repo) Agent(leg, runtime string) (*Doc, *harness.Reading) {
	name := r.Policy.Legs[leg].Agent[runtime]
	for _, doc := range r.Agents {
		if reading := doc.By(runtime); name != "" && doc.As == path.Clean(name) && reading != nil {
			return doc, reading
		}
	}
	return nil, nil
}

// LegDocs returns what instructs a leg in a runtime: its skills and its agent file. complete is false if one is missing.
func (r *Repo) LegDocs(leg, runtime string) (docs []*Doc, complete bool) {
	for _, name := range r.Policy.Legs[leg].Skills {
		docs = append(docs, r.Skill(name, runtime))
	}
	if r.Policy.Legs[leg].Agent[runtime] != "" {
		doc, _ := r.Agent(leg, runtime)
		docs = append(docs, doc)
	}
	complete = !slices.Contains(docs, nil)
	return slices.DeleteFunc(docs, func(doc *Doc) bool { return doc == nil }), complete
}

// LegFiles returns the paths of a leg's skills and agent files, in every runtime.
func (r *Repo) LegFiles(leg string) []string {
	var paths []string
	for _, runtime := range r.Runtimes() {
		docs, _ := r.LegDocs(leg, runtime)
		for _, doc := range docs {
			paths = append(paths, doc.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// At returns the position of a field of the policy, or of the nearest field above it that is written.
// A last step that is no key is looked for among a list's values.
func (r *Repo) At(steps ...string) diag.Pos {
	pos, node := diag.Start(r.PolicyPath), r.PolicyData
	for _, step := range steps {
		if field, ok := node.Field(step); ok {
			pos, node = field.Pos, field.Value
			continue
		}
		for _, item := range node.Strings() {
			if item.Text == step {
				return item.Pos
			}
		}
		break
	}
	return pos
}

// Drift lists what changed since the lock.
func (r *Repo) Drift() []lock.Change {
	if r.Lock == nil {
		return nil
	}
	return lock.Compare(r.Lock.Fingerprint, r.Fingerprint)
}

// Generations returns the generation of each runtime's default model: as it was measured here, else as the table has it.
func (r *Repo) Generations() map[string]string {
	generations := map[string]string{}
	for _, id := range r.Runtimes() {
		generation := models.Generation(id, r.Today)
		if measured := r.Profiles[id].DefaultModel; measured != "" && slices.Contains(r.Stored, id) {
			generation = models.GenerationOf(measured)
		}
		if generation != "" {
			generations[id] = generation
		}
	}
	return generations
}
