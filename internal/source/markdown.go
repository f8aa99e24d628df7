package source

import (
	"fmt"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Markdown is what the rules need of a body. Offsets are in the file's text.
type Markdown struct {
	Links []Link
	// Code lists the code blocks and spans, in order.
	Code     []Code
	Headings []Heading
	// samples are the outermost fenced blocks, as their author meant them.
	samples []Code
}

// Link is a link or an image.
type Link struct {
	Target string
	Label  string
	// Offset is that of the opening bracket.
	Offset int
	Image  bool
}

// Code is the text of a code block or a code span.
type Code struct {
	Start, End int
	Language   string
	Span       bool
}

// Heading is a section's title.
type Heading struct {
	Offset int
	Text   string
}

// InCode reports whether an offset lies in a code block or span.
func (m *Markdown) InCode(offset int) bool { return covers(m.Code, offset) }

// InSample reports whether an offset lies between fences, where one is nested in another of the same length.
// Markdown ends the outer block at the inner one's close, but a model reads it as it was meant.
func (m *Markdown) InSample(offset int) bool { return covers(m.samples, offset) }

func covers(code []Code, offset int) bool {
	i := sort.Search(len(code), func(i int) bool { return code[i].End > offset })
	return i < len(code) && code[i].Start <= offset
}

func nestedFences(file *File, at int) []Code {
	var samples []Code
	depth := 0
	for line := range strings.Lines(file.Text[at:]) {
		info, fence := strings.CutPrefix(strings.TrimLeft(line, " \t"), "```")
		info = strings.Trim(info, "` \t\r\n")
		switch {
		case !fence || strings.Count(line, "```") > 1 && info != "":
		case depth == 0:
			depth, samples = 1, append(samples, Code{Start: at, End: len(file.Text)})
		case info != "":
			depth++
		default:
			if depth--; depth == 0 {
				samples[len(samples)-1].End = at
			}
		}
		at += len(line)
	}
	return samples
}

// Section returns the title of the last heading before an offset.
func (m *Markdown) Section(offset int) string {
	if i := sort.Search(len(m.Headings), func(i int) bool { return m.Headings[i].Offset > offset }); i > 0 {
		return m.Headings[i-1].Text
	}
	return ""
}

// markdownParser leaves out emphasis, which no rule reads and which is slow on hostile input.
func markdownParser() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewRawHTMLParser(), 400)))
}

// ParseMarkdown reads the body, which starts at an offset. The caller has checked it with MarkdownLimit.
func ParseMarkdown(file *File, body int) *Markdown {
	data := []byte(file.Text[body:])
	m := &Markdown{samples: nestedFences(file, body)}
	_ = ast.Walk(markdownParser().Parse(text.NewReader(data)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			m.add(node, data, body)
		}
		return ast.WalkContinue, nil
	})
	return m
}

func (m *Markdown) add(node ast.Node, data []byte, body int) {
	switch n := node.(type) {
	case *ast.Link:
		m.Links = append(m.Links, Link{Target: string(n.Destination), Label: label(n, data), Offset: body + n.Pos()})
	case *ast.Image:
		m.Links = append(m.Links, Link{Target: string(n.Destination), Label: label(n, data), Offset: body + n.Pos(), Image: true})
	case *ast.CodeSpan:
		first, ok := n.FirstChild().(*ast.Text)
		if last, ok2 := n.LastChild().(*ast.Text); ok && ok2 {
			m.Code = append(m.Code, Code{Start: body + first.Segment.Start, End: body + last.Segment.Stop, Span: true})
		}
	case *ast.FencedCodeBlock:
		m.addBlock(n.Lines(), string(n.Language(data)), body)
	case *ast.CodeBlock:
		m.addBlock(n.Lines(), "", body)
	case *ast.Heading:
		if n.Lines().Len() > 0 {
			line := n.Lines().At(0)
			m.Headings = append(m.Headings, Heading{Offset: body + line.Start, Text: string(line.Value(data))})
		}
	}
}

func (m *Markdown) addBlock(lines *text.Segments, language string, body int) {
	if n := lines.Len(); n > 0 {
		m.Code = append(m.Code, Code{Start: body + lines.At(0).Start, End: body + lines.At(n-1).Stop, Language: language})
	}
}

func label(node ast.Node, data []byte) string {
	for node != nil {
		if leaf, ok := node.(*ast.Text); ok {
			return string(leaf.Value(data))
		}
		node = node.FirstChild()
	}
	return ""
}

// MarkdownLimit finds, in one cheap pass, a body that the parser would take too long over.
func MarkdownLimit(file *File, body int) *SyntaxError {
	// The parser may scan the rest of a paragraph for each bracket in it, so this bounds
	// the sum of brackets times length. No body under the cheap size can exceed it.
	const budget, cheap = 400_000_000, 20_000
	work, marks, start := 0, 0, body
	for at := body; at < len(file.Text); {
		line, _, _ := strings.Cut(file.Text[at:], "\n")
		if len(line) > MaxDepth && blockDepth(line) > MaxDepth {
			return TooDeep(file.Pos(at))
		}
		at += len(line) + 1
		if len(file.Text) < cheap {
			continue
		}
		marks += strings.Count(line, "[") + strings.Count(line, "]") + strings.Count(line, "`") + strings.Count(line, "<")
		if work+marks*(at-start) > budget {
			message := fmt.Sprintf("a paragraph with %d brackets and backticks is nested or crowded past the limit", marks)
			return &SyntaxError{Pos: file.Pos(start), Limit: true, Message: message}
		}
		if strings.TrimSpace(line) == "" {
			work, marks, start = work+marks*(at-start), 0, at
		}
	}
	return nil
}

// blockDepth is at least the number of quotes and lists that a line opens or continues.
func blockDepth(line string) int {
	depth, spaces := 0, 0
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == ' ':
			spaces++
		case c == '\t':
			spaces += 4
		case c == '>', strings.IndexByte("-+*.)", c) >= 0 && i+1 < len(line) && (line[i+1] == ' ' || line[i+1] == '\t'):
			depth++
		case c < '0' || c > '9':
			// Text is often aligned far to the right; only a list item there can nest.
			if depth > 0 {
				depth = max(depth, spaces/2)
			}
			return depth
		}
	}
	return depth
}
