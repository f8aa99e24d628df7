package lint

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"agentlint/internal/atomicfile"
	"agentlint/internal/baseline"
	"agentlint/internal/diag"
	"agentlint/internal/repo"
	"agentlint/internal/report"
)

func (r *Result) hide(known baseline.Baseline) {
	var binding, open []diag.Finding
	for _, f := range r.Findings {
		if breaksPolicy(r.Repo, f) {
			binding = append(binding, f)
		} else {
			open = append(open, f)
		}
	}
	fresh, hidden := known.Split(open, r.Line)
	r.Findings, r.Baselined = append(binding, fresh...), append(r.Baselined, hidden...)
}

// BaselinePath is the root's own baseline, whether or not it exists.
func (r *Result) BaselinePath() string {
	return filepath.Join(r.Repo.Root, filepath.FromSlash(cmp.Or(r.namedBaseline(), baseline.FileName)))
}

func (r *Result) namedBaseline() string {
	if r.Repo.Policy == nil || repo.Outside(path.Clean(r.Repo.Policy.Baseline)) {
		return ""
	}
	return r.Repo.Policy.Baseline
}

// hideOwn applies the root's baseline. One that is missing hides nothing, and one that is broken is a finding.
func (r *Result) hideOwn() {
	known, err := baseline.Read(r.BaselinePath())
	fault := diag.Finding{Rule: "unreadable-file", Severity: diag.Error, Pos: diag.Start(cmp.Or(r.namedBaseline(), baseline.FileName)), Runtimes: []string{}}
	switch {
	case err == nil:
		r.hide(known)
	case !errors.Is(err, fs.ErrNotExist):
		fault.Message = err.Error()
		r.Findings = append(r.Findings, fault)
	case r.namedBaseline() != "":
		fault.Rule, fault.Severity, fault.Pos = "broken-reference", diag.Warning, r.Repo.At("baseline")
		fault.Message = `the baseline does not exist, so it hides nothing; write it with "agentlint check --write-baseline"`
		r.Findings = append(r.Findings, fault)
	}
}

// WriteBaseline records the findings in a file, or in the root's own baseline, and hides them.
// Entries for paths that were not checked are kept.
func (r *Result) WriteBaseline(name string) (string, error) {
	name = cmp.Or(name, r.BaselinePath())
	old, err := baseline.Read(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	known := baseline.Of(slices.DeleteFunc(slices.Clone(r.Findings), func(f diag.Finding) bool { return breaksPolicy(r.Repo, f) }), r.Line)
	r.hide(known)
	for _, entry := range old.Findings {
		if !r.asked(entry.Path) && !slices.Contains(known.Findings, entry) {
			known.Findings = append(known.Findings, entry)
		}
	}
	slices.SortStableFunc(known.Findings, func(a, b baseline.Entry) int { return cmp.Compare(a.Path, b.Path) })
	var data bytes.Buffer
	if err := report.JSON(&data, known); err != nil {
		return "", err
	}
	return name, atomicfile.Write(name, data.Bytes(), 0o644)
}
