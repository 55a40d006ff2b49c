package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/crdshift/crdshift/internal/text/manifest"
)

const (
	// PartBytes is the size from which a YAML file is cut at the next document, so that it is never held whole.
	PartBytes = 128 << 10
	// HeadBytes is as much as Git looks at to tell whether a file is binary.
	HeadBytes   = 8000
	windowBytes = 64 << 10
)

// OpenBytes opens the file's bytes as they are saved.
func (f *File) OpenBytes() (io.ReadCloser, error) {
	if f.Err != nil || f.Path == "" || f.data != nil {
		return io.NopCloser(bytes.NewReader(f.data)), f.Err
	}
	// The flag keeps a named pipe from blocking. It means nothing to a regular file, and saves Go four system calls.
	return os.OpenFile(f.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// Size returns the number of bytes, or 0 if the file cannot be read.
func (f *File) Size() int64 {
	if f.data != nil {
		return int64(len(f.data))
	}
	if f.size > 0 {
		return f.size
	}
	info, err := os.Stat(f.Path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// text is an open file, as UTF-8 without a byte order mark. This is the one place where files are decoded.
type text struct {
	*bufio.Reader
	io.Closer
}

func (f *File) open(bufferBytes int) (text, error) {
	source, err := f.OpenBytes()
	if err != nil {
		return text{}, err
	}
	return text{bufio.NewReaderSize(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), bufferBytes), source}, nil
}

// HasBOM reports whether the file starts with UTF-8's byte order mark, which an edit keeps. UTF-16 becomes UTF-8 without one.
func (f *File) HasBOM() bool {
	source, err := f.OpenBytes()
	if err != nil {
		return false
	}
	defer source.Close()
	head := make([]byte, len(manifest.BOM))
	_, err = io.ReadFull(source, head)
	return err == nil && string(head) == manifest.BOM
}

// Part is some whole documents of a file. Most files have one.
type Part struct {
	Text string
	// Offset is that of Text in the file's text. All offsets in a file count its decoded bytes.
	Offset int
	// Lost is the offset in Text of the first character that stands for bytes which are not UTF-8, or -1.
	Lost int
	Last bool
	// Err ends the file.
	Err error
}

// Text returns the whole text, or "" with an error.
func (f *File) Text() (string, error) {
	whole := f.Whole()
	return whole.Text, whole.Err
}

// Whole returns the file as one part. It may be no longer than a document.
func (f *File) Whole() Part {
	source, err := f.open(0)
	if err != nil {
		return Part{Lost: -1, Last: true, Err: err}
	}
	defer source.Close()
	buffer := bytes.NewBuffer(make([]byte, 0, min(f.size, manifest.MaxBytes)+bytes.MinRead))
	_, err = buffer.ReadFrom(io.LimitReader(source, manifest.MaxBytes+1))
	data := buffer.Bytes()
	if err == nil && len(data) > manifest.MaxBytes {
		err = manifest.TooLarge()
	}
	if err != nil {
		return Part{Lost: -1, Last: true, Err: err}
	}
	part := newPart(data, 0)
	part.Last = true
	return part
}

func newPart(data []byte, offset int) Part {
	part := Part{Offset: offset}
	part.Text, part.Lost, part.Err = manifest.Decode(data)
	return part
}

// Parts cuts the file between its documents. It yields at least one part.
func (f *File) Parts() iter.Seq[Part] {
	return func(yield func(Part) bool) {
		if f.Size() <= PartBytes {
			yield(f.Whole())
			return
		}
		source, err := f.open(windowBytes)
		if err != nil {
			yield(Part{Lost: -1, Last: true, Err: err})
			return
		}
		defer source.Close()
		cut(source.Reader, yield)
	}
}

func cut(lines *bufio.Reader, yield func(Part) bool) {
	var data []byte
	var offset int       // of data in the file's text
	var document int     // where the last document starts in data
	var separator string // as in kubectl, the first that is met decides whether this is YAML or a stream of JSON
	flush := func(end int, last bool) bool {
		part := newPart(data[:end], offset)
		part.Last = last
		offset += len(part.Text)
		data = nil
		return yield(part)
	}
	for atLineStart := true; ; {
		line, err := lines.ReadSlice('\n')
		if start := startOfDocument(data, line); atLineStart && start != "" {
			if separator == "" && (start == "---" || bytes.HasPrefix(bytes.TrimSpace(data), []byte("{"))) {
				separator = start
			}
			if start == separator && len(data) >= PartBytes && !flush(len(data), false) {
				return
			}
			if start == separator {
				document = len(data)
			}
		}
		if len(data)+len(line) > cap(data) { // append grows a long slice in small steps, which copies it many times
			data = slices.Grow(data, min(max(len(data), PartBytes+windowBytes), manifest.MaxBytes+2*PartBytes-len(data)))
		}
		data = append(data, line...)
		atLineStart = err == nil
		switch {
		case len(data)-document > manifest.MaxBytes:
			_ = flush(document, false) && yield(Part{Offset: offset, Lost: -1, Last: true, Err: manifest.TooLarge()})
			return
		case errors.Is(err, io.EOF):
			flush(len(data), true)
			return
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			yield(Part{Offset: offset, Lost: -1, Last: true, Err: err})
			return
		}
	}
}

// startOfDocument returns how a line starts one, or "". In JSON, } and { meet only between two values.
func startOfDocument(before, line []byte) string {
	switch {
	case bytes.HasPrefix(line, []byte("---")):
		return "---"
	case bytes.HasPrefix(line, []byte("{")) && bytes.HasSuffix(bytes.TrimRight(before, " \t\r\n"), []byte("}")):
		return "{"
	}
	return ""
}

// Windows yields the text in overlapping pieces, for a search in constant memory. A piece is valid until the next.
// A file that cannot be read has none.
func (f *File) Windows() iter.Seq[[]byte] {
	const overlap = 1 << 10 // for a match that spans two windows
	return func(yield func([]byte) bool) {
		size := int(min(2*f.Size()+2*overlap, windowBytes))
		source, err := f.open(size)
		if err != nil {
			return
		}
		defer source.Close()
		for {
			window, err := source.Peek(size)
			if !yield(window) || err != nil {
				return
			}
			_, _ = source.Discard(size - overlap) // which is in the buffer
		}
	}
}

// Contains reports whether the text has one of some short words.
func (f *File) Contains(words ...string) bool {
	for window := range f.Windows() {
		for _, word := range words {
			if bytes.Contains(window, []byte(word)) {
				return true
			}
		}
	}
	return false
}

// Head returns the start of the text.
func (f *File) Head() string {
	source, err := f.open(HeadBytes)
	if err != nil {
		return ""
	}
	defer source.Close()
	head, _ := source.Peek(HeadBytes) // a shorter file gives all that it has
	return string(head)
}

// IsBinary tells by a file's head, as Git does.
func IsBinary(head string) bool { return strings.Contains(head, "\x00") }
