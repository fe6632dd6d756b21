package localmodel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The makers of small embedding models publish them for sentence-transformers, and not as GGUF.
// This file converts the multilingual kind: a BERT or XLM-RoBERTa with a Unigram tokenizer.

const (
	encoderConfig    = "config.json"
	encoderPooling   = "1_Pooling/config.json"
	encoderTokenizer = "tokenizer.json"
	encoderWeights   = "model.safetensors"
)

var errOtherEncoder = errors.New("only a BERT or XLM-RoBERTa model with a Unigram tokenizer can be converted; name a GGUF file instead")

// findEncoder returns the step that downloads a repository and converts it, or nil if that lacks a file.
func (c Config) findEncoder(repository string, listed []hubFile, path string) step {
	var needed []hubFile
	for _, name := range []string{encoderConfig, encoderPooling, encoderTokenizer, encoderWeights} {
		i := slices.IndexFunc(listed, func(file hubFile) bool { return file.Name == name })
		if i < 0 {
			return nil
		}
		needed = append(needed, listed[i])
	}
	return func(ctx context.Context) (string, error) {
		folder := path + ".original"
		for _, file := range needed {
			if err := c.download(ctx, repository, file, filepath.Join(folder, filepath.FromSlash(file.Name))); err != nil {
				return "", err
			}
		}
		if err := convertEncoder(folder, path+".part"); err != nil {
			return "", fmt.Errorf("convert %s: %w", repository, err)
		}
		return path, errors.Join(os.Rename(path+".part", path), os.RemoveAll(folder))
	}
}

// An encoder is what the model's JSON files say.
type encoder struct {
	Type         string  `json:"model_type"`
	Width        uint32  `json:"hidden_size"`
	Layers       uint32  `json:"num_hidden_layers"`
	Heads        uint32  `json:"num_attention_heads"`
	FeedForward  uint32  `json:"intermediate_size"`
	Positions    uint32  `json:"max_position_embeddings"`
	Epsilon      float32 `json:"layer_norm_eps"`
	Vocabulary   int     `json:"vocab_size"`
	TokenTypes   uint32  `json:"type_vocab_size"`
	PoolsByFirst bool    `json:"pooling_mode_cls_token"`

	Normalizer normalizer `json:"normalizer"`
	Tokenizer  struct {
		// Pieces has a text and a score for each token.
		Pieces [][2]any `json:"vocab"`
	} `json:"model"`
}

type normalizer struct {
	Characters []byte       `json:"precompiled_charsmap"`
	Steps      []normalizer `json:"normalizers"`
}

func convertEncoder(folder, path string) error {
	var model encoder
	for _, name := range []string{encoderConfig, encoderPooling, encoderTokenizer} {
		data, err := os.ReadFile(filepath.Join(folder, filepath.FromSlash(name)))
		if err != nil {
			return err
		}
		if json.Unmarshal(data, &model) != nil {
			return errOtherEncoder
		}
	}
	if model.Type != "bert" && model.Type != "xlm-roberta" {
		return errOtherEncoder
	}
	weights, err := os.Open(filepath.Join(folder, encoderWeights))
	if err != nil {
		return err
	}
	defer func() { _ = weights.Close() }()
	tensors, err := model.tensors(weights)
	if err != nil {
		return err
	}
	converted, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(writeGGUF(converted, model.settings(), tensors), converted.Close())
}

// unusedPositions is how many positions come before a text's first.
func (e encoder) unusedPositions() uint32 {
	if e.Type == "xlm-roberta" {
		return 2
	}
	return 0
}

func (e encoder) settings() map[string]any {
	const byMean, byFirst = uint32(1), uint32(2)
	const start, pad, end, unknown = uint32(0), uint32(1), uint32(2), uint32(3)
	const normalKind, unknownKind, controlKind, unusedKind = 1, 2, 3, 5
	texts, scores, kinds := make([]string, e.Vocabulary), make([]float32, e.Vocabulary), make([]int32, e.Vocabulary)
	for i := range texts {
		texts[i], kinds[i] = fmt.Sprintf("[PAD%d]", i), unusedKind
		if i < len(e.Tokenizer.Pieces) {
			score, _ := e.Tokenizer.Pieces[i][1].(float64)
			texts[i], scores[i], kinds[i] = fmt.Sprint(e.Tokenizer.Pieces[i][0]), float32(score), normalKind
		}
	}
	copy(kinds, []int32{start: controlKind, pad: controlKind, end: controlKind, unknown: unknownKind})
	characters, pooling := e.Normalizer.Characters, byMean
	for _, step := range e.Normalizer.Steps {
		characters = append(characters, step.Characters...)
	}
	if e.PoolsByFirst {
		pooling = byFirst
	}
	return map[string]any{
		"general.architecture": "bert", "bert.block_count": e.Layers, "bert.context_length": e.Positions - e.unusedPositions(),
		"bert.embedding_length": e.Width, "bert.feed_forward_length": e.FeedForward, "bert.pooling_type": pooling,
		"bert.attention.head_count": e.Heads, "bert.attention.layer_norm_epsilon": e.Epsilon, "bert.attention.causal": false,

		"tokenizer.ggml.model": "t5", "tokenizer.ggml.tokens": texts, "tokenizer.ggml.scores": scores, "tokenizer.ggml.token_type": kinds,
		"tokenizer.ggml.precompiled_charsmap": characters, "tokenizer.ggml.token_type_count": e.TokenTypes,
		"tokenizer.ggml.add_space_prefix": true, "tokenizer.ggml.remove_extra_whitespaces": true,
		"tokenizer.ggml.bos_token_id": start, "tokenizer.ggml.padding_token_id": pad, "tokenizer.ggml.eos_token_id": end,
		"tokenizer.ggml.unknown_token_id": unknown, "tokenizer.ggml.add_bos_token": true, "tokenizer.ggml.add_eos_token": true,
	}
}

// tensorNames turns the names of the transformers library into those of llama.cpp.
var tensorNames = strings.NewReplacer(
	"embeddings.word_embeddings", "token_embd", "embeddings.position_embeddings", "position_embd",
	"embeddings.token_type_embeddings", "token_types", "embeddings.LayerNorm", "token_embd_norm", "encoder.layer", "blk",
	"attention.self.query", "attn_q", "attention.self.key", "attn_k", "attention.self.value", "attn_v",
	"attention.output.dense", "attn_output", "attention.output.LayerNorm", "attn_output_norm",
	"intermediate.dense", "ffn_up", "output.dense", "ffn_down", "output.LayerNorm", "layer_output_norm")

func (e encoder) tensors(weights *os.File) (needed []tensor, _ error) {
	all, err := readSafetensors(weights)
	for _, stored := range all {
		name := tensorNames.Replace(stored.name)
		if name == stored.name {
			continue // llama.cpp has no use for it
		}
		if name == "position_embd.weight" {
			stored = stored.withoutRows(uint64(e.unusedPositions()))
		}
		needed = append(needed, tensor{name: name, shape: stored.Shape, write: stored.writeFloats})
	}
	return needed, err
}
