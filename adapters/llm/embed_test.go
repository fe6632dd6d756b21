package llm

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func embeddingClient(t *testing.T, answer func(w http.ResponseWriter, texts []string)) *Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&asked)
		answer(w, asked.Input)
	}))
	t.Cleanup(server.Close)
	return New(Config{Embedding: Service{BaseURL: server.URL}})
}

func TestATextThatIsTooLongToEmbedLosesItsEndAndNoOtherDoes(t *testing.T) {
	client := embeddingClient(t, func(w http.ResponseWriter, texts []string) {
		var data []object
		for i, text := range slices.Backward(texts) {
			if len(text) > 500 {
				http.Error(w, `{"error":{"message":"input (702 tokens) is too large to process"}}`, http.StatusInternalServerError)
				return
			}
			data = append(data, object{"index": i, "embedding": []int{len(text)}})
		}
		_ = json.NewEncoder(w).Encode(object{"data": data})
	})
	vectors, err := client.Embed(t.Context(), Account{}, []string{"a", strings.Repeat("b", 600), strings.Repeat("c", 450), "dd"})
	require.NoError(t, err)
	require.Equal(t, [][]float32{{1}, {400}, {450}, {2}}, vectors)
}

func TestAnAnswerWithoutAVectorForEachTextIsMalformed(t *testing.T) {
	for _, body := range []string{`{"data":[]}`, `<html>`, `{"data":[{"embedding":[1]},{"embedding":[1,2]}]}`, `{"data":[{},{}]}`} {
		client := embeddingClient(t, func(w http.ResponseWriter, _ []string) { _, _ = w.Write([]byte(body)) })
		_, err := client.Embed(t.Context(), Account{}, []string{"a", "b"})
		require.Equal(t, Malformed, CauseOf(err), body)
	}
}

func TestAfterAFailedQueryTheNextOnesDoNotWait(t *testing.T) {
	var calls atomic.Int32
	client := embeddingClient(t, func(w http.ResponseWriter, _ []string) { calls.Add(1); w.WriteHeader(http.StatusBadGateway) })
	for i := range 3 {
		vector, err := client.EmbedQuery(t.Context(), Account{}, "a")
		require.Nil(t, vector)
		require.Equal(t, i == 0, err != nil)
	}
	require.EqualValues(t, 1, calls.Load())
}

func TestARejectedTextHoldsUpNoOther(t *testing.T) {
	var rejectsAll atomic.Bool
	client := embeddingClient(t, func(w http.ResponseWriter, texts []string) {
		if rejectsAll.Load() || slices.Contains(texts, "bad") {
			http.Error(w, `{"error":{"message":"no"}}`, http.StatusBadRequest)
			return
		}
		_ = json.NewEncoder(w).Encode(object{"data": slices.Repeat([]object{{"embedding": []int{1}}}, len(texts))})
	})
	vectors, err := client.Embed(t.Context(), Account{}, []string{"a", "bad", "c"})
	require.NoError(t, err)
	require.Equal(t, [][]float32{{1}, {0}, {1}}, vectors)
	rejectsAll.Store(true)
	_, err = client.Embed(t.Context(), Account{}, []string{"a", "b"})
	require.Equal(t, Rejected, CauseOf(err))
}
