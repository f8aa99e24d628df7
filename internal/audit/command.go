package audit

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// command is one program of a shell line, without the wrappers and the quoting that only change its spelling.
type command struct {
	program string
	// flags has a cluster of letters as one flag each.
	flags, operands []string
	// outputs and inputs are the files of its redirections.
	outputs, inputs []string
}

// parseCommands returns the commands of a line, as far as it parses.
func parseCommands(line string) []command {
	var commands []command
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(line)) {
		if err != nil {
			// A line that was cut within a here-document still has its command before that.
			if head, _, cut := strings.Cut(line, "<<"); cut && commands == nil {
				return parseCommands(head)
			}
			break
		}
		syntax.Walk(statement, func(node syntax.Node) bool {
			if statement, ok := node.(*syntax.Stmt); ok {
				commands = append(commands, commandsOf(statement, line)...)
			}
			return true
		})
	}
	return commands
}

func commandsOf(statement *syntax.Stmt, line string) []command {
	var words []string
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok {
		for _, word := range call.Args {
			words = append(words, literal(word.Parts, line))
		}
	}
	var c command
	for _, redirect := range statement.Redirs {
		switch target := literal(redirect.Word.Parts, line); {
		case strings.HasPrefix(target, "/dev/") || redirect.Op == syntax.DplOut:
		case strings.Contains(redirect.Op.String(), ">"):
			c.outputs = append(c.outputs, target)
		case redirect.Op == syntax.RdrIn:
			c.inputs = append(c.inputs, target)
		}
	}
	if words = unwrap(words); len(words) == 0 {
		if c.outputs == nil {
			return nil
		}
		return []command{c}
	}
	c.program = path.Base(words[0])
	c.sortWords(words[1:])
	switch shell := slices.Contains([]string{"sh", "bash", "zsh", "dash"}, c.program); {
	case c.program == "eval":
		return parseCommands(strings.Join(words[1:], " "))
	case shell && slices.Contains(c.flags, "-c") && len(c.operands) > 0:
		return parseCommands(c.operands[0])
	}
	return []command{c}
}

// literal returns a word without its quotes. An expansion stays as it is written.
func literal(parts []syntax.WordPart, line string) string {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(strings.ReplaceAll(part.Value, `\`, ""))
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			b.WriteString(literal(part.Parts, line))
		default:
			end := min(int(part.End().Offset()), len(line))
			b.WriteString(line[min(int(part.Pos().Offset()), end):end])
		}
	}
	return b.String()
}

// unwrap drops the programs that only start another, with their flags, settings and durations.
func unwrap(words []string) []string {
	wrappers := []string{"env", "command", "exec", "sudo", "timeout", "nohup", "nice", "xargs"}
	for len(words) > 1 && slices.Contains(wrappers, path.Base(words[0])) {
		words = words[1:]
		for len(words) > 1 && (strings.IndexAny(words[0], "-0123456789") == 0 || strings.Contains(words[0], "=")) {
			words = words[1:]
		}
	}
	return words
}

func (c *command) sortWords(words []string) {
	synonyms := map[string]string{"--force": "-f", "--recursive": "-r", "-R": "-r", "--in-place": "-i"}
	add := func(flag string) {
		if short, ok := synonyms[flag]; ok {
			flag = short
		}
		c.flags = append(c.flags, flag)
	}
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case c.program == "git" && c.operands == nil && (word == "-C" || word == "-c"):
			i++
		case strings.HasPrefix(word, "--"):
			add(word)
		case strings.HasPrefix(word, "-"):
			for _, letter := range word[1:] {
				add("-" + string(letter))
			}
		default:
			c.operands = append(c.operands, word)
		}
	}
}

func (c command) begins(program string, operands ...string) bool {
	return c.program == program && len(c.operands) >= len(operands) && slices.Equal(c.operands[:len(operands)], operands) && !slices.Contains(c.flags, "--help")
}

// written lists the files that the command plainly changes.
func (c command) written() []string {
	switch last := max(0, len(c.operands)-1); {
	case slices.Contains([]string{"tee", "touch", "rm", "truncate"}, c.program):
		return slices.Concat(c.outputs, c.operands)
	case slices.Contains([]string{"cp", "mv", "install"}, c.program), (c.program == "sed" || c.program == "perl") && slices.Contains(c.flags, "-i"):
		return slices.Concat(c.outputs, c.operands[last:])
	}
	return c.outputs
}

// read lists the files and addresses whose content the command plainly shows.
func (c command) read() []string {
	if slices.Contains([]string{"cat", "head", "tail", "less", "more", "sed", "awk", "grep", "rg", "base64", "xxd", "strings", "curl", "wget"}, c.program) {
		return slices.Concat(c.inputs, c.operands)
	}
	return c.inputs
}
