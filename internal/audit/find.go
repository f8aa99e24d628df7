package audit

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"agentlint/internal/diag"
	"agentlint/internal/harness"
	"agentlint/internal/harness/all"
	"agentlint/internal/load"
	"agentlint/internal/runlog"
)

// finder lists the files to read.
type finder struct {
	// here is the current folder.
	here     string
	files    []file
	searched []string
	skipped  []diag.Skip
	// seen holds the real paths of the folders that were entered.
	seen map[string]bool
}

// file is a transcript or a run-log.
type file struct {
	// path is relative to the current folder, or absolute if it is far from there.
	path string
	// holds, if set, says whether a thread that began in a folder is wanted.
	holds func(dir string) bool
}

// transcripts finds what is in dir. For no dir, and for the repository itself, it finds what the runtimes keep of it.
func (f *finder) transcripts(dir string, t *team) error {
	if dir != "" {
		full, err := load.Absolute(dir)
		if err != nil {
			return err
		}
		if info, err := os.Stat(full); err == nil && !info.IsDir() {
			f.session(full)
			return nil
		}
		if f.search(full, nil); full != t.root || !hasPolicy(full) && !exists(filepath.Join(full, ".git")) {
			return nil
		}
	}
	home, _ := os.UserHomeDir() // A runtime's own variable may still say where its files are.
	for _, runtime := range all.With[harness.Historian]() {
		for _, archive := range runtime.Archives(home, os.Getenv, t.checkouts) {
			f.search(archive.Path, archive.Holds)
		}
	}
	f.search(filepath.Join(t.root, runlog.Dir), nil)
	return nil
}

// session adds one transcript, with those of its sub-agents.
func (f *finder) session(path string) {
	f.files, f.searched = append(f.files, file{path: f.show(path)}), append(f.searched, f.show(path))
	for _, runtime := range all.With[harness.Historian]() {
		if dir := runtime.Companions(path); dir != "" && exists(dir) {
			f.search(dir, nil)
		}
	}
}

func (f *finder) search(dir string, holds func(string) bool) {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		f.searched = append(f.searched, f.show(dir))
		f.walk(f.show(dir), resolved, holds)
	}
}

// walk follows symbolic links, and enters each folder once.
func (f *finder) walk(dir, resolved string, holds func(string) bool) {
	if f.seen[resolved] {
		return
	}
	f.seen[resolved] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		f.skip(dir, cause(err))
	}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		switch {
		case name == ".git" || name == "node_modules" || name == "tool-results" || strings.HasSuffix(filepath.ToSlash(path), runlog.WorkDir):
		case entry.IsDir():
			f.walk(path, filepath.Join(resolved, name), holds)
		case strings.HasSuffix(name, ".jsonl"):
			f.files = append(f.files, file{path, holds})
		case strings.Contains(name, ".jsonl.") && (strings.HasSuffix(name, ".zst") || strings.HasSuffix(name, ".gz")):
			f.skip(path, "compressed; unpack it to have it counted")
		case entry.Type() == fs.ModeSymlink:
			target, _ := filepath.EvalSymlinks(filepath.Join(resolved, name)) // A dead link leads to no folder.
			if info, err := os.Stat(target); err == nil && info.IsDir() {
				f.walk(path, target, holds)
			}
		}
	}
}

func (f *finder) skip(path, reason string) {
	f.skipped = append(f.skipped, diag.Skip{Path: filepath.ToSlash(path), Reason: reason})
}

// show returns a path as it is printed, which also opens the file.
func (f *finder) show(path string) string {
	rel, err := filepath.Rel(f.here, path)
	if err != nil || strings.HasPrefix(filepath.ToSlash(rel), "../../../") {
		return path
	}
	return rel
}

// cause is an error without its path.
func cause(err error) string {
	if errors.Is(err, fs.ErrNotExist) {
		return "it was gone before it could be read"
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return err.Error()
}
