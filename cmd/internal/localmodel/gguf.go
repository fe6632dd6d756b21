package localmodel

import (
	"bufio"
	"encoding/binary"
	"io"
	"maps"
	"slices"
)

// This file writes GGUF, the format that llama.cpp loads. Go's libraries for it only read.

// A tensor has 32-bit floats. Its shape has the outermost dimension first.
type tensor struct {
	name  string
	shape []uint64
	// write writes its numbers, little-endian.
	write func(io.Writer) error
}

func (t tensor) size() uint64 {
	size := uint64(4)
	for _, length := range t.shape {
		size *= length
	}
	return size
}

// The format's numbers for the types of its settings.
const (
	ggufByte   uint32 = 0
	ggufUint   uint32 = 4
	ggufInt    uint32 = 5
	ggufFloat  uint32 = 6
	ggufBool   uint32 = 7
	ggufString uint32 = 8
	ggufArray  uint32 = 9
)

const ggufVersion, ggufAlignment = uint32(3), 32

func writeGGUF(to io.Writer, settings map[string]any, tensors []tensor) error {
	header := encode([]byte("GGUF"), ggufVersion, uint64(len(tensors)), uint64(len(settings)))
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		header = encode(encode(header, key), typed(settings[key])...)
	}
	var offset uint64
	for _, t := range tensors {
		const floats = uint32(0)
		innermostFirst := slices.Clone(t.shape)
		slices.Reverse(innermostFirst)
		header = encode(header, t.name, uint32(len(t.shape)), innermostFirst, floats, offset)
		offset += t.size() + uint64(len(padding(t.size())))
	}
	out := bufio.NewWriter(to) // which keeps its first error for Flush
	_, _ = out.Write(append(header, padding(uint64(len(header)))...))
	for _, t := range tensors {
		if err := t.write(out); err != nil {
			return err
		}
		_, _ = out.Write(padding(t.size()))
	}
	return out.Flush()
}

func padding(size uint64) []byte { return make([]byte, -size%ggufAlignment) }

// typed puts a setting's type before it, and a list's length.
func typed(value any) []any {
	switch list := value.(type) {
	case string:
		return []any{ggufString, value}
	case bool:
		return []any{ggufBool, value}
	case float32:
		return []any{ggufFloat, value}
	case []byte:
		return []any{ggufArray, ggufByte, uint64(len(list)), list}
	case []int32:
		return []any{ggufArray, ggufInt, uint64(len(list)), list}
	case []float32:
		return []any{ggufArray, ggufFloat, uint64(len(list)), list}
	case []string:
		all := []any{ggufArray, ggufString, uint64(len(list))}
		for _, text := range list {
			all = append(all, text)
		}
		return all
	}
	return []any{ggufUint, value.(uint32)}
}

func encode(data []byte, values ...any) []byte {
	for _, value := range values {
		if text, ok := value.(string); ok {
			data = append(binary.LittleEndian.AppendUint64(data, uint64(len(text))), text...)
		} else {
			data, _ = binary.Append(data, binary.LittleEndian, value) // all have a fixed size
		}
	}
	return data
}
