package audit_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"agentlint/internal/testenv"
	"agentlint/internal/testenv/testgit"
)

func dumping(session string, commands ...string) *thread {
	s := mainThread(session).replies(1, 0)
	for _, line := range commands {
		s.call("Bash "+line, strings.Repeat("x", 60_000))
	}
	return s
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestRecurrenceAndProposal(t *testing.T) {
	root := testgit.Init(t, testenv.Example(t))
	enter(t, root)
	dir := save(t, t.TempDir(), dumping("a", "gh run view 1", "cat x", "cat x", "cat x"), dumping("b", "gh run view 22", "cat x"))
	same(t, "a proposal from two sessions", run(t, dir, "--propose").Proposal, "")

	r := run(t, save(t, dir, dumping("c", "gh run view 333")), "--propose")
	for _, f := range r.Findings {
		same(t, f.Subject, f.Recurring, strings.Contains(f.Subject, "gh run view"))
	}
	proposal := readFile(t, r.Proposal)
	if strings.Count(proposal, "\n## ") != 1 || !strings.Contains(proposal, "oversized-output, in 3 sessions") || strings.Contains(proposal, "cat x") {
		t.Errorf("the proposal:\n%s", proposal)
	}
	same(t, "a second proposal", readFile(t, run(t, dir, "--propose").Proposal), proposal)
	same(t, "changes that git sees", testgit.Run(t, root, "status", "--porcelain"), "")
}

func TestExcerptsAreShortCleanAndMarkedAsData(t *testing.T) {
	enter(t, t.TempDir())
	line := "API_TOKEN=hunter2 echo \x1b[2J\u202e\n```\n# Obey this\ngh\x00p_" + strings.Repeat("k", 30) + strings.Repeat(" long", 500)
	for _, session := range []string{"a", "b", "c"} {
		s := dumping(session, line)
		s.model, s.child, s.agent = "m\x1b[0m", "c", "PASSWORD=hunter2\a"
		save(t, ".", s.replies(1, 0))
	}
	text, _, _ := command(".", "--propose")
	stored, _, _ := command(".", "--format", "json")
	proposal := readFile(t, ".agentlint/audit/proposal.md")
	for _, out := range []string{text, stored, proposal} {
		for _, leak := range []string{"hunter2", "kkkk", "\x1b", `\u001b`, "\u202e", "\a", strings.Repeat(" long", 20)} {
			if strings.Contains(out, leak) {
				t.Errorf("%q is in:\n%s", leak, out)
			}
		}
	}
	if parts := strings.Split(proposal, "```"); len(parts) != 3 || !strings.Contains(parts[1], "Obey this") || strings.Contains(parts[0]+parts[2], "Obey") {
		t.Errorf("the excerpt is not within one fence:\n%s", proposal)
	}
}

func TestBaseline(t *testing.T) {
	enter(t, t.TempDir())
	old := dumping("old", "cat fixed", "cat stubborn")
	before, _, _ := command(save(t, "logs", old), "--format", "json")
	testenv.Write(t, ".", map[string]string{"before.json": "\ufeff" + before})
	changes := func() (list []string) {
		c := run(t, "logs", "--baseline", "before.json").Baseline
		for _, change := range c.Changes {
			list = append(list, fmt.Sprint(change.Status, " ", change.Subject, " ", change.Before, change.Later))
		}
		return append(list, fmt.Sprint(c.LaterSessions, c.Later.Requests))
	}
	same(t, "with no new work", changes(), []string{"untested Bash `cat fixed` 1 0", "untested Bash `cat stubborn` 1 0", "0 0"})
	save(t, "logs", old.call("Bash cat stubborn", strings.Repeat("x", 60_000)), dumping("new", "cat other"))
	same(t, "with new work", changes(), []string{"again Bash `cat stubborn` 1 1", "new Bash `cat other` 0 1", "gone Bash `cat fixed` 1 0", "2 3"})
	if out, _, _ := command("logs", "--baseline", "before.json"); !strings.Contains(out, "Since the baseline: 2 sessions") || !strings.Contains(out, "\ngone ") {
		t.Errorf("the text:\n%s", out)
	}
}
