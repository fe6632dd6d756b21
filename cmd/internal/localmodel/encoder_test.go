package localmodel

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	sampleTokenizer = `{"normalizer":{"normalizers":[{"precompiled_charsmap":"AQI="}]},"model":{"vocab":[["<s>",0],["<pad>",0],["</s>",0],["<unk>",0],["a",-1.5]]}}`
	// The positions are 9, 9, 1 and 2, of which RoBERTa skips two.
	sampleHeader  = `{"embeddings.position_embeddings.weight":{"dtype":"BF16","shape":[4,1],"data_offsets":[0,8]},"pooler.dense.bias":{"dtype":"I64","shape":[1]}}`
	sampleNumbers = "\x10\x41\x10\x41\x80\x3f\x00\x40"
)

func convertSample(t *testing.T, tokenizer string, weights []byte) ([]byte, error) {
	folder := t.TempDir()
	for name, content := range map[string]string{
		encoderConfig: `{"model_type":"xlm-roberta","max_position_embeddings":4,"vocab_size":6}`, encoderPooling: `{"pooling_mode_cls_token":true}`,
		encoderTokenizer: tokenizer, encoderWeights: string(weights),
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	if err := convertEncoder(folder, filepath.Join(folder, "out")); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(folder, "out"))
}

func TestAPublishedEncoderBecomesGGUF(t *testing.T) {
	weights := append(encode(nil, sampleHeader), sampleNumbers...)
	converted, err := convertSample(t, sampleTokenizer, weights)
	require.NoError(t, err)
	for _, part := range [][]any{
		{[]byte("GGUF"), uint32(3), uint64(1)}, {"bert.context_length", ggufUint, uint32(2)}, {"bert.pooling_type", ggufUint, uint32(2)},
		{"a", "[PAD5]"}, {"tokenizer.ggml.precompiled_charsmap", ggufArray, ggufByte, uint64(2), []byte{1, 2}},
		{"position_embd.weight", uint32(2), []uint64{1, 2}},
	} {
		require.True(t, bytes.Contains(converted, encode(nil, part...)), part)
	}
	require.Zero(t, len(converted)%ggufAlignment)
	require.Equal(t, encode(nil, []float32{1, 2}), converted[len(converted)-ggufAlignment:][:8])

	_, err = convertSample(t, `{"model":{"vocab":{"[PAD]":0}}}`, weights)
	require.ErrorIs(t, err, errOtherEncoder)
}

func FuzzWeights(f *testing.F) {
	f.Add(append(encode(nil, sampleHeader), sampleNumbers...))
	f.Add(encode(nil, `{"embeddings.position_embeddings.weight":{"dtype":"F32","shape":[0],"data_offsets":[9,1]}}`))
	f.Fuzz(func(t *testing.T, weights []byte) {
		converted, err := convertSample(t, sampleTokenizer, weights)
		require.True(t, err != nil || bytes.HasPrefix(converted, []byte("GGUF")))
	})
}
