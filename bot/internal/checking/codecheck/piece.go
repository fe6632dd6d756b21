package codecheck

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	marktext "github.com/yuin/goldmark/text"
)

// This file finds the piece in a reply: the post or the mail itself, without the sentences around it.

// A block is a top-level element of Markdown.
type block struct {
	kind   ast.NodeKind
	source string
}

var (
	blockParser = parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
	// divider is set apart before parsing, since it would turn the line above it into a heading.
	divider = regexp.MustCompile(`(?m)^(-{3,}|\*{3,}|_{3,})[ \t]*$`)
	// leadingLine is set apart too, since what it introduces often follows without a blank line.
	leadingLine = regexp.MustCompile(`\A[^\n]*:[*_ ]*\n`)
	// deepNesting takes the parser long, and says nothing about the top level.
	deepNesting = regexp.MustCompile(`(?m)^((?:[ \t]*(?:>|[-*+] |\d+[.)] )){8})(?:[ \t]*(?:>|[-*+] |\d+[.)] ))+`)

	quoteMark   = regexp.MustCompile(`(?m)^ {0,3}> ?`)
	proseFence  = regexp.MustCompile("(?s)\\A(?:```+|~~~+)(?:markdown|md|text|txt|plaintext)?[ \t]*\n(.*?)\n?(?:```+|~~~+)\\z")
	inQuotation = regexp.MustCompile(`(?s)\A[*_]*["“„«]([^"“„«]+)["”“»][*_]*\z`)
)

func blocksOf(source string) (all []block) {
	source = deepNesting.ReplaceAllString(divider.ReplaceAllString(source, "\n$1\n"), "$1")
	end := len(source)
	for node := blockParser.Parse(marktext.NewReader([]byte(source))).LastChild(); node != nil; node = node.PreviousSibling() {
		start := strings.LastIndexByte(source[:min(max(node.Pos(), 0), end)], '\n') + 1
		all, end = append(all, block{node.Kind(), strings.TrimSpace(source[start:end])}), start
	}
	slices.Reverse(all)
	return all
}

func join(blocks []block) string {
	var sources []string
	for _, b := range blocks {
		sources = append(sources, b.source)
	}
	return strings.Join(sources, "\n\n")
}

// isRemark reports whether a block could be a sentence or two around a piece.
func (b block) isRemark() bool {
	const longest = 40 // words
	first, _ := utf8.DecodeRuneInString(b.source)
	oneLine := b.kind == ast.KindParagraph && !strings.Contains(b.source, "\n") && countWords(b.source) <= longest
	return oneLine && unicode.IsLetter(first) && (b.leadsIn() || sentenceEnd.MatchString(b.source))
}

func (b block) leadsIn() bool { return strings.HasSuffix(strings.TrimRight(b.source, "*_ "), ":") }

// readings returns what a fair reader could take for the piece: first all that may belong to it, and then less.
func readings(reply string) []string {
	blocks := blocksOf(leadingLine.ReplaceAllString(strings.TrimSpace(reply), "$0\n"))
	if len(blocks) == 0 {
		return []string{reply}
	}
	if piece, ok := framed(blocks); ok {
		return []string{piece}
	}
	// A line before a list or a listing belongs to it.
	if len(blocks) < 2 || !blocks[0].isRemark() || !blocks[0].leadsIn() || blocks[1].kind == ast.KindList || blocks[1].kind == ast.KindFencedCodeBlock {
		return []string{reply}
	}
	all := []string{reply, join(blocks[1:])}
	if last := len(blocks) - 1; last > 1 && blocks[last].isRemark() {
		all = append(all, join(blocks[1:last]))
	}
	return all
}

// framed returns a piece that is set apart, with at most one remark before it and one after.
func framed(blocks []block) (string, bool) {
	var before block
	if _, isFrame := unframe(blocks[:1]); !isFrame && blocks[0].isRemark() {
		before, blocks = blocks[0], blocks[1:]
	}
	piece, ok := unframe(blocks)
	if last := len(blocks) - 1; !ok && last > 0 && blocks[last].isRemark() {
		piece, ok = unframe(blocks[:last])
	}
	// Otherwise it is a piece that quotes someone.
	introduced := before.leadsIn() || countWords(before.source) <= countWords(piece)
	return piece, ok && introduced
}

// unframe returns what is in one block quote, code block or pair of quotation marks, or behind a divider.
func unframe(blocks []block) (string, bool) {
	if len(blocks) == 0 {
		return "", false
	}
	first, last, whole := blocks[0], blocks[len(blocks)-1], join(blocks)
	switch {
	case first.kind == ast.KindThematicBreak && last.kind == ast.KindThematicBreak && len(blocks) > 2:
		return join(blocks[1 : len(blocks)-1]), true
	case first.kind == ast.KindBlockquote && len(blocks) == 1:
		return quoteMark.ReplaceAllString(whole, ""), true
	case proseFence.MatchString(whole) && len(blocks) == 1:
		return proseFence.FindStringSubmatch(whole)[1], true
	case inQuotation.MatchString(whole):
		return inQuotation.FindStringSubmatch(whole)[1], true
	}
	return "", false
}
