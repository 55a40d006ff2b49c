package embedded

import (
	"regexp"
	"slices"
	"strings"
)

// This file reads what a shell script does with a heredoc. Each method takes the text that the block was found in.

var (
	// redirection matches the operator and the file of > f, >> f, tee f and tee -a f, but not of 2> f.
	redirection  = regexp.MustCompile(`(?:^|[^2>])(>>?|\btee\s+(?:-a\s|--append\s)?)\s*([^\s;|&<>()]+)`)
	patchCommand = regexp.MustCompile(`\b(kubectl|oc)\s([^|;&#]*\s)?patch\s`)
	// printing is a command that only copies its heredoc to the output of the commands around it.
	printing = regexp.MustCompile(`^[\s{(]*cat\s*<<-?\s*["'\\]?\w+["']?\s*$`)
	quoting  = regexp.MustCompile(`["'{}]|\./`)
)

// bare removes what differs between two spellings of a file, such as "./${dir}/f" and $dir/f.
func bare(command string) string { return quoting.ReplaceAllString(command, "") }

// command returns the line that opens the block, with those that it continues.
func (b Block) command(text string) string {
	start := b.Opener
	for strings.HasSuffix(strings.TrimRight(text[:start], "\r\n"), `\`) {
		start = strings.LastIndexByte(text[:start-1], '\n') + 1
	}
	return text[start:b.Start]
}

// output returns the file that a command writes, or "".
func output(command string) (file string, appends bool) {
	for _, match := range redirection.FindAllStringSubmatch(command, -1) {
		if !strings.HasPrefix(match[2], "/dev/") {
			return bare(match[2]), match[1] == ">>" || strings.Contains(match[1], "-a")
		}
	}
	return "", false
}

// IsPatch reports whether the block is given to kubectl patch, directly or through the file that it is written to.
func (b Block) IsPatch(text string) bool {
	command := b.command(text)
	if patchCommand.MatchString(command) {
		return true
	}
	file, _ := output(command)
	if file == "" {
		return false
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\r\n=()<;", r) }
	for line := range strings.Lines(strings.ReplaceAll(text[b.End:], "\\\n", " ")) {
		// The file of -f only names the object that is patched.
		if patchCommand.MatchString(line) && slices.Contains(strings.FieldsFunc(bare(line), isSeparator), file) {
			return !strings.Contains(bare(line), " -f "+file)
		}
	}
	return false
}

// IsContinued reports whether a later command adds to the block's last document: one that appends to
// its file or, if it has none, the next heredoc. later has the blocks after it.
func (b Block) IsContinued(text string, later []Block) bool {
	if strings.HasSuffix(strings.TrimSpace(b.Text), "\n---") {
		return false
	}
	command := b.command(text)
	if printing.MatchString(command) {
		return len(later) > 0 && printing.MatchString(later[0].command(text)) && later[0].isIndentedUnder(b)
	}
	file, _ := output(command)
	if file == "" {
		return false
	}
	end := b.End
	for line := range strings.Lines(text[b.End:]) {
		end += len(line)
		// A command that writes the file anew does not end the search, since it may be in another branch.
		if other, appends := output(line); !appends || other != file || strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		if heredoc.MatchString(line) {
			return !strings.HasPrefix(strings.TrimSpace(firstContent(text[end:])), "---")
		}
		return !strings.Contains(line, "---")
	}
	return false
}

func (b Block) isIndentedUnder(other Block) bool {
	return strings.HasPrefix(firstContent(b.original), other.indent+" ")
}

// firstContent returns the first line that is neither blank nor a comment.
func firstContent(text string) string {
	for line := range strings.Lines(text) {
		if content := strings.TrimSpace(line); content != "" && !strings.HasPrefix(content, "#") {
			return line
		}
	}
	return ""
}
