//go:build ignore

// Transcripts writes sessions in Claude Code's format, and prints their true totals as JSON.
//
//	go run transcripts.go DIR MEGABYTES REQUESTS_A_SESSION PROMPT_KILOBYTES
//
// A reply takes one to three lines and calls a tool. A result has 0.2 to 8 KB of source text, which
// Claude Code stores twice; one in 500 has 60 KB. Every third session has a sub-agent.
// Each thread opens with its prompt and tools, which take about 140 KB in Claude Code 2.1.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

type writer struct {
	random                               *rand.Rand
	when                                 time.Time
	serial, written, prompt              int
	input, output, cacheRead, cacheWrite int
}

const sourceLine = `\tif err := store.Put(ctx, \"key\", value); err != nil {\n\t\treturn fmt.Errorf(\"saving the order: %w\", err)\n\t}\n// The total is rounded once, after the discounts, so that the lines of an invoice add up.\n`

func (w *writer) text(size int) string { return strings.Repeat(sourceLine, 1+size/len(sourceLine)) }

func (w *writer) id() string {
	w.serial++
	return fmt.Sprintf("00000000-0000-4000-8000-%012d", w.serial)
}

func (w *writer) thread(path, session string, requests int, sidechain bool) {
	var b bytes.Buffer
	line := func(format string, args ...any) {
		w.when = w.when.Add(time.Second)
		fmt.Fprintf(&b, `{"parentUuid":%q,"isSidechain":%t,%s,"uuid":%q,"timestamp":%q,"userType":"external","entrypoint":"cli",`+
			`"cwd":"/home/user/project","sessionId":%q,"version":"2.1.328","gitBranch":"main"}`+"\n",
			w.id(), sidechain, fmt.Sprintf(format, args...), w.id(), w.when.Format("2006-01-02T15:04:05.000Z"), session)
	}
	line(`"type":"user","message":{"role":"user","content":"%s"}`, w.text(200))
	line(`"attachment":{"type":"skill_listing","content":"%s"},"type":"attachment"`, w.text(w.prompt))
	for i := range requests {
		id, input, output, read, write := w.id()[24:], 1+w.random.IntN(50), 20+w.random.IntN(900), 20_000+i*1500, w.random.IntN(3000)
		w.input, w.output, w.cacheRead, w.cacheWrite = w.input+input, w.output+output, w.cacheRead+read, w.cacheWrite+write
		blocks := []string{
			fmt.Sprintf(`{"type":"thinking","thinking":"%s","signature":"%s"}`, w.text(300), strings.Repeat("EqQB", 100)),
			fmt.Sprintf(`{"type":"text","text":"%s"}`, w.text(100)),
			fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":"Bash","input":{"command":"cat src/order%d.go","description":"Read a file"}}`, id, i),
		}
		for _, block := range blocks[w.random.IntN(3):] {
			line(`"message":{"id":"msg_%s","type":"message","role":"assistant","model":"claude-sonnet-5-5","content":[%s],"stop_reason":"tool_use",`+
				`"usage":{"input_tokens":%d,"cache_creation_input_tokens":%[4]d,"cache_read_input_tokens":%d,"output_tokens":%d,"service_tier":"standard",`+
				`"cache_creation":{"ephemeral_1h_input_tokens":0,"ephemeral_5m_input_tokens":%[4]d}}},"requestId":"req_%[1]s","type":"assistant"`,
				id, block, input, write, read, output)
		}
		size := 200 + w.random.IntN(90)*w.random.IntN(90)
		if w.random.IntN(500) == 0 {
			size = 60_000
		}
		line(`"type":"user","message":{"role":"user","content":[{"tool_use_id":"toolu_%s","type":"tool_result","content":"%s","is_error":false}]},`+
			`"toolUseResult":{"stdout":"%[2]s","stderr":"","interrupted":false}`, id, w.text(size))
	}
	w.written += b.Len()
	must(os.MkdirAll(filepath.Dir(path), 0o755))
	must(os.WriteFile(path, b.Bytes(), 0o644))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	megabytes, err := strconv.Atoi(os.Args[2])
	must(err)
	requests, err := strconv.Atoi(os.Args[3])
	must(err)
	prompt, err := strconv.Atoi(os.Args[4])
	must(err)
	w := &writer{prompt: prompt << 10, random: rand.New(rand.NewPCG(1, 1)), when: time.Date(2026, 11, 1, 0, 0, 0, 0, time.UTC)}
	for n := 0; w.written < megabytes<<20; n++ {
		session := w.id()
		stem := filepath.Join(os.Args[1], "projects", fmt.Sprint("-home-user-project", n%20), session)
		w.thread(stem+".jsonl", session, requests, false)
		if n%3 == 0 {
			w.thread(filepath.Join(stem, "subagents", fmt.Sprintf("agent-a%d.jsonl", n)), session, 1+requests/4, true)
		}
	}
	must(json.NewEncoder(os.Stdout).Encode(map[string]int{"input": w.input, "output": w.output, "cache_read": w.cacheRead, "cache_write": w.cacheWrite}))
}
