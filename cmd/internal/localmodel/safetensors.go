package localmodel

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
)

// A storedTensor is an entry of a safetensors file.
type storedTensor struct {
	Type  string   `json:"dtype"`
	Shape []uint64 `json:"shape"`
	// Span is where its numbers begin and end in data.
	Span [2]uint64 `json:"data_offsets"`

	name string
	data io.ReaderAt
}

func readSafetensors(file *os.File) (all []storedTensor, _ error) {
	var length int64
	if err := binary.Read(file, binary.LittleEndian, &length); err != nil {
		return nil, err
	}
	var header map[string]storedTensor
	if err := json.NewDecoder(io.LimitReader(file, length)).Decode(&header); err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		if stored := header[name]; len(stored.Shape) > 0 && stored.Shape[0] > 0 {
			stored.name, stored.data = name, io.NewSectionReader(file, int64(binary.Size(length))+length, info.Size())
			all = append(all, stored)
		}
	}
	return all, nil
}

func (t storedTensor) withoutRows(first uint64) storedTensor {
	t.Span[0] += (t.Span[1] - t.Span[0]) / t.Shape[0] * first
	t.Shape = append([]uint64{t.Shape[0] - first}, t.Shape[1:]...)
	return t
}

func (t storedTensor) writeFloats(to io.Writer) error {
	numbers := io.NewSectionReader(t.data, int64(t.Span[0]), int64(t.Span[1]-t.Span[0]))
	switch t.Type {
	case "F32":
		_, err := io.CopyN(to, numbers, numbers.Size())
		return err
	case "BF16": // which is the upper half of a float
		for left := numbers.Size(); left > 0; {
			halves := make([]byte, min(left, 1<<20))
			if _, err := io.ReadFull(numbers, halves); err != nil {
				return err
			}
			floats := make([]byte, 0, 2*len(halves))
			for half := range slices.Chunk(halves, 2) {
				floats = append(append(floats, 0, 0), half...)
			}
			if _, err := to.Write(floats); err != nil {
				return err
			}
			left -= int64(len(halves))
		}
		return nil
	}
	return fmt.Errorf("%s has numbers of the type %s, which can't be converted", t.name, t.Type)
}
