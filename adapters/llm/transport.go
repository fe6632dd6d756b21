package llm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"
)

// A transport does HTTP for both libraries. It makes a [refusal] of every failed request, so that
// their errors are read in one way, and sends what OpenAI's library would drop.
type transport struct{ client *http.Client }

func newTransport(parallel int) transport {
	connections := http.DefaultTransport.(*http.Transport).Clone()
	connections.MaxIdleConnsPerHost = parallel
	return transport{&http.Client{Transport: connections, CheckRedirect: dropKeyOnRedirect}}
}

// A prompt in a request's context takes the place of the one that the library has encoded.
type prompt struct{ tools, messages []object }

type (
	promptKey struct{}
	object    = map[string]any
)

// longestRefusal is in bytes.
const longestRefusal = 64 << 10

func (t transport) Do(request *http.Request) (*http.Response, error) {
	if own, ok := request.Context().Value(promptKey{}).(prompt); ok {
		if err := own.putInto(request); err != nil {
			return nil, err
		}
	}
	response, err := t.client.Do(request)
	if err != nil || response.StatusCode < http.StatusBadRequest {
		return response, err
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(io.LimitReader(response.Body, longestRefusal)) // the status says enough without it
	refused, after := newRefusal(response.StatusCode, body), response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(after, 64); err == nil {
		refused.wait = time.Duration(seconds * float64(time.Second))
	} else if at, err := http.ParseTime(after); err == nil {
		refused.wait = time.Until(at)
	}
	return nil, refused
}

// putInto writes the messages last, so that a conversation's requests begin alike.
func (p prompt) putInto(request *http.Request) error {
	// The other fields stay raw, since a model writes a schema's properties in their order.
	var body map[string]json.RawMessage
	if err := json.NewDecoder(request.Body).Decode(&body); err != nil {
		return err
	}
	delete(body, "messages") // as a raw field, they would be parsed once more
	encoded := bytes.TrimSuffix(encode(body), []byte("}"))
	if len(p.tools) > 0 {
		encoded = slices.Concat(encoded, []byte(`,"tools":`), encode(p.tools))
	}
	encoded = slices.Concat(encoded, []byte(`,"messages":`), encode(p.messages), []byte("}"))
	request.ContentLength = int64(len(encoded))
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(encoded)), nil }
	request.Body, _ = request.GetBody()
	return nil
}

const mostRedirects = 10

// dropKeyOnRedirect follows a redirect to another address without the key. By itself,
// Go would pass it on to another port or a subdomain, and the headers of Azure and Anthropic to anyone.
func dropKeyOnRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) >= mostRedirects {
		return fmt.Errorf("stopped after %d redirects", mostRedirects)
	}
	home := earlier[0].URL
	downgraded := home.Scheme == "https" && next.URL.Scheme != "https"
	if downgraded || !strings.EqualFold(next.URL.Host, home.Host) {
		next.Header.Del("Authorization")
		next.Header.Del(openai.AzureAPIKeyHeader)
		next.Header.Del("X-Api-Key")
	}
	return nil
}

// encode is for values that always can be.
func encode(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}
