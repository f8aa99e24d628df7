//go:build ignore

// This program makes the trees for check.sh in a folder that holds wshobson-agents, and times the three tools on each.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// grow makes a tree of distinct skills, each with one of the bodies.
func grow(work string, bodies []string, skills int) string {
	tree := filepath.Join(work, fmt.Sprint(skills, " skills"))
	for i := range skills {
		name := fmt.Sprintf("skill-%05d", i)
		text := fmt.Sprintf("---\nname: %s\ndescription: Does job %d. Use when job %[2]d is asked for.\n---\n%s\nThis is job %[2]d.\n", name, i, bodies[i%len(bodies)])
		folder := filepath.Join(tree, "skills", name)
		must(0, os.MkdirAll(folder, 0o755))
		must(0, os.WriteFile(filepath.Join(folder, "SKILL.md"), []byte(text), 0o644))
	}
	return tree
}

// measure returns each command's median in milliseconds, and the first one's peak memory in MB.
func measure(tree string, commands ...[]string) (medians []float64, peak int64) {
	times := make([][]float64, len(commands))
	for round := range 6 {
		for i, words := range commands {
			cmd := exec.Command(words[0], words[1:]...)
			cmd.Dir, cmd.Stdout = tree, must(os.Create(tree+".out"))
			start := time.Now()
			// Each tool exits 1 for a finding, or for no match.
			if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != 1 {
				log.Fatalf("%s: %v", words[0], err)
			}
			// The first round warms the page cache.
			if round > 0 {
				times[i] = append(times[i], time.Since(start).Seconds()*1000)
			}
			if i == 0 {
				peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10)
			}
		}
	}
	for _, runs := range times {
		medians = append(medians, slices.Sorted(slices.Values(runs))[len(runs)/2])
	}
	return medians, peak
}

func main() {
	work, agentlint, peer := os.Args[1], os.Args[2], os.Args[3]
	corpus := filepath.Join(work, "wshobson-agents")
	var bodies []string
	for _, name := range must(filepath.Glob(corpus + "/plugins/*/skills/*/SKILL.md")) {
		_, body, _ := strings.Cut(string(must(os.ReadFile(name))), "\n---\n")
		bodies = append(bodies, body)
	}
	fmt.Println("| input | agentlint | memory | skill-check | ratio | ripgrep | ratio |\n|---|---|---|---|---|---|---|")
	var ours []float64
	missed := false
	for i, tree := range []string{grow(work, bodies, 1), corpus, grow(work, bodies, 1000), grow(work, bodies, 10_000)} {
		m, peak := measure(tree,
			[]string{agentlint, "check", ".", "--format", "json"},
			[]string{peer, "check", ".", "--no-security-scan", "--no-installs", "--format", "json"},
			[]string{"rg", "--hidden", "--count", "no such text", "."})
		fmt.Printf("| %s | %.0f ms | %d MB | %.0f ms | %.2f | %.0f ms | %.1f |\n", filepath.Base(tree), m[0], peak, m[1], m[0]/m[1], m[2], m[0]/m[2])
		missed = missed || m[0]/m[1] > []float64{0.15, 0.2, 0.2, 0.2}[i] || peak > 300
		ours = append(ours, m[0])
	}
	if fmt.Printf("\nTen times the skills take %.1f times the time.\n", ours[3]/ours[2]); missed || ours[3] > 11*ours[2] {
		log.Fatal("missed: the targets are 0.2 of skill-check's time (0.15 on one skill), 300 MB, and eleven times the time")
	}
}
