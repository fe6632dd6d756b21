// Package localmodel sets up open models under llama.cpp, for people who have
// none configured. It is the only code that downloads anything, and runs only on request.
package localmodel

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// Default calls tools, knows German, has an Apache licence, doesn't think aloud,
// and takes 2.5 GB, which a laptop without a graphics card can run.
const Default = "unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M"

// DefaultEmbedding knows twelve languages, has an Apache licence, and is a download of 230 MB.
const DefaultEmbedding = "ibm-granite/granite-embedding-107m-multilingual"

// ContextTokens is the context that the server is started with.
const ContextTokens = 16384

const loadingTime = 5 * time.Minute

// Config says what to set up, and where.
type Config struct {
	// Model is a GGUF file, or a Hugging Face repository as OWNER/NAME[:QUANTISATION].
	Model string
	// Embedding serves embeddings instead of chat. The repository may then have the model as its makers publish it.
	Embedding bool
	// Hub is Hugging Face's address, and Token a key for it. Both may be empty.
	Hub, Token string
	Cache      string
	Progress   io.Writer
}

// Server is a running llama.cpp server, on loopback and behind a key.
type Server struct {
	BaseURL, APIKey string
	// Stop ends the process and waits for it.
	Stop func()
}

// Start installs and downloads what is missing, and returns once the model is loaded.
func Start(ctx context.Context, config Config) (*Server, error) {
	config.Hub = cmp.Or(config.Hub, "https://huggingface.co")
	if err := os.MkdirAll(config.Cache, 0o700); err != nil {
		return nil, err
	}
	// Each half is checked before the other costs a long download.
	install, err := config.findProgram()
	if err != nil {
		return nil, err
	}
	fetch, err := config.findWeights(ctx)
	if err != nil {
		return nil, err
	}
	program, err := install(ctx)
	if err != nil {
		return nil, err
	}
	weights, err := fetch(ctx)
	if err != nil {
		return nil, err
	}
	return config.launch(ctx, program, weights)
}

// A step gets something that is known to be available, and returns its path.
type step func(context.Context) (path string, err error)

func present(path string) step { return func(context.Context) (string, error) { return path, nil } }

func (c Config) say(format string, args ...any) { _, _ = fmt.Fprintf(c.Progress, format+"\n", args...) }

func (c Config) launch(ctx context.Context, program, weights string) (*Server, error) {
	address, err := freeAddress(ctx)
	if err != nil {
		return nil, err
	}
	logName, options := "llama-server.log", []string{"--jinja", "--ctx-size", strconv.Itoa(ContextTokens)}
	if c.Embedding {
		logName, options = "llama-embeddings.log", []string{"--embeddings"}
	}
	log, err := os.Create(filepath.Join(c.Cache, logName))
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()

	c.say("Loading %s …", filepath.Base(weights))
	server := &Server{BaseURL: "http://" + address.String() + "/v1", APIKey: rand.Text()}
	ctx, cancel := context.WithCancel(ctx)
	process := exec.CommandContext(ctx, program, append(options, "--model", weights, "--host", address.IP.String(), "--port", strconv.Itoa(address.Port))...)
	process.Env = append(os.Environ(), "LLAMA_API_KEY="+server.APIKey)
	process.Stdout, process.Stderr = log, log
	if err := process.Start(); err != nil {
		cancel()
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		_ = process.Wait() // the log says why
		close(exited)
	}()
	server.Stop = func() {
		cancel()
		<-exited
	}
	if err := awaitHealth(ctx, "http://"+address.String()+"/health", exited); err != nil {
		server.Stop()
		return nil, fmt.Errorf("%w; see %s", err, log.Name())
	}
	return server, nil
}

func freeAddress(ctx context.Context) (*net.TCPAddr, error) {
	probe, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return probe.Addr().(*net.TCPAddr), probe.Close()
}

func awaitHealth(ctx context.Context, url string, exited <-chan struct{}) error {
	ctx, cancel := context.WithTimeout(ctx, loadingTime)
	defer cancel()
	for {
		if response, err := get(ctx, url, nil); err == nil {
			return response.Body.Close()
		}
		select {
		case <-exited:
			return errors.New("llama-server stopped while loading the model")
		case <-ctx.Done():
			return errors.New("llama-server didn't finish loading the model")
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// get takes any status but success for an error.
func get(ctx context.Context, url string, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, header)
	response, err := http.DefaultClient.Do(request)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		_ = response.Body.Close()
		return nil, fmt.Errorf("%s answered %s", request.URL.Host, response.Status)
	}
	return response, err
}
