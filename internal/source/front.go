package source

import (
	"strings"

	"github.com/adrg/frontmatter"

	"agentlint/internal/diag"
)

// FrontState says what stands at the top of a Markdown file.
type FrontState uint8

// The states.
const (
	// NoFront is a file that is all body.
	NoFront FrontState = iota
	// ValidFront is a block of strict YAML.
	ValidFront
	// LenientFront is not YAML, but reads as such once its values are quoted and its tabs are spaces.
	LenientFront
	// BrokenFront cannot be read at all, or is not a map.
	BrokenFront
	// UnclosedFront has no second "---".
	UnclosedFront
	// LateFront has blank lines or spaces before it.
	LateFront
	// ForeignFront is TOML or JSON.
	ForeignFront
)

// Front is a Markdown file's frontmatter.
type Front struct {
	State FrontState
	// Data is set for ValidFront and LenientFront.
	Data *Node
	// Err is why the block is not strict YAML.
	Err *SyntaxError
	// Unquoted are the values that a lenient reading had to quote.
	Unquoted []Field
	// Start and End are the offsets of the text between the two "---" lines, and Body that of the body.
	Start, End, Body int
}

// ParseFront splits off and reads the frontmatter.
func ParseFront(file *File) Front {
	first, rest, _ := strings.Cut(file.Text, "\n")
	if !isFence(first) {
		return Front{State: unusualFront(file.Text)}
	}
	front := Front{Start: len(file.Text) - len(rest)}
	front.End = front.Start
	for line := range strings.Lines(rest) {
		if isFence(line) {
			front.Body = front.End + len(line)
			front.read(file.Path, file.Text[front.Start:front.End])
			return front
		}
		front.End += len(line)
	}
	return Front{State: UnclosedFront}
}

func isFence(line string) bool {
	return strings.HasPrefix(line, "---") && strings.TrimRight(line[3:], " \t\r\n") == ""
}

func (f *Front) read(path, block string) {
	f.State = ValidFront
	if f.Data = parsePlainYAML(path, block); f.Data != nil {
		return
	}
	if f.Data, f.Err = parseYAML(path, block, 1); f.Err != nil && !f.Err.Limit {
		f.State = LenientFront
		f.Data, f.Unquoted = parseLeniently(path, block)
	}
	if f.Data.Is(Map) {
		return
	}
	if f.Err == nil {
		f.Err = &SyntaxError{Pos: f.Data.Pos, Message: `it is not a map of "key: value" lines`}
	}
	f.State, f.Data, f.Unquoted = BrokenFront, nil, nil
}

// unusualFront looks for a block that other tools would take for frontmatter.
func unusualFront(text string) FrontState {
	trimmed := strings.TrimLeft(text, " \t\r\n")
	late := strings.HasPrefix(trimmed, "---")
	if !late && !strings.HasPrefix(trimmed, "+++") && !strings.HasPrefix(trimmed, ";;;") && !strings.HasPrefix(trimmed, "{") {
		return NoFront
	}
	// Only the delimiters matter, and the library's own decoders have no limits.
	var block string
	keep := func(data []byte, _ any) error { block = string(data); return nil }
	_, err := frontmatter.MustParse(strings.NewReader(text), nil,
		frontmatter.NewFormat("---", "---", keep), frontmatter.NewFormat("---toml", "---", keep),
		frontmatter.NewFormat("---json", "---", keep), frontmatter.NewFormat("---yaml", "---", keep),
		frontmatter.NewFormat("+++", "+++", keep), frontmatter.NewFormat(";;;", ";;;", keep),
		&frontmatter.Format{Start: "{", End: "}", Unmarshal: keep, UnmarshalDelims: true, RequiresNewLine: true})
	first, _, _ := strings.Cut(trimmed, "\n")
	switch {
	case err != nil || !strings.ContainsAny(block, ":="):
		return NoFront
	case late && isFence(first):
		return LateFront
	}
	return ForeignFront
}

// parseLeniently takes each top-level value that YAML chokes on as plain text, as the more forgiving runtimes do.
func parseLeniently(path, block string) (*Node, []Field) {
	var repaired strings.Builder
	var unquoted []Field
	number := 1
	for line := range strings.Lines(block) {
		number++
		line = strings.TrimRight(line, " \t\r\n")
		if key, value, column, ok := cutKey(line); ok && needsQuotes(value) {
			pos := diag.Pos{Path: path, Line: number, Column: 1}
			at := diag.Pos{Path: path, Line: number, Column: column}
			unquoted = append(unquoted, Field{Key: key, Pos: pos, Value: &Node{Kind: String, Pos: at, Text: value}})
			line = line[:column-1] + Quote(value)
		}
		body := strings.TrimLeft(line, "\t")
		repaired.WriteString(strings.Repeat("  ", len(line)-len(body)) + body + "\n")
	}
	data, _ := parseYAML(path, repaired.String(), 1)
	return data, unquoted
}

func needsQuotes(value string) bool {
	if value == "" || !strings.ContainsAny(value, "{}[]*&#!|>%@`") && !strings.Contains(value, ": ") {
		return false
	}
	if quote := value[0]; (quote == '"' || quote == '\'') && value[len(value)-1] == quote {
		return false
	}
	_, err := parseYAML("", "key: "+value, 0)
	return err != nil
}

// Quote writes one line of text as a YAML string with the same characters.
func Quote(text string) string {
	if strings.ContainsAny(text, `"\`) {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return `"` + text + `"`
}
