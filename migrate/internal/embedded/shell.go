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
	quoting      = regexp.MustCompile(`["'{}]|\./`)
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
