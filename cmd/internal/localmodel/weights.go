package localmodel

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
)

var modelName = regexp.MustCompile(`^(\w[\w.-]*/\w[\w.-]*)(?::(\w+))?$`)

// hubFile is an entry of a repository's listing.
type hubFile struct {
	Name string `json:"rfilename"`
	LFS  struct {
		SHA256 string `json:"sha256"`
	} `json:"lfs"`
}

// findWeights takes the model from disk, or else finds its file on the hub.
func (c Config) findWeights(ctx context.Context) (step, error) {
	if strings.HasSuffix(c.Model, ".gguf") {
		_, err := os.Stat(c.Model)
		return present(c.Model), err
	}
	m := modelName.FindStringSubmatch(c.Model)
	if m == nil {
		return nil, fmt.Errorf("%q is neither a .gguf file nor a name like %s", c.Model, Default)
	}
	repository, quantisation := m[1], strings.ToLower(cmp.Or(m[2], "Q4_K_M"))
	path := filepath.Join(c.Cache, "models", filepath.FromSlash(repository)+"-"+quantisation+".gguf")
	converted := filepath.Join(c.Cache, "models", filepath.FromSlash(repository)+".gguf")
	for _, cached := range []string{path, converted} {
		if _, err := os.Stat(cached); err == nil {
			return present(cached), nil
		}
	}

	files, err := c.list(ctx, repository)
	if err != nil {
		return nil, fmt.Errorf("can't get %s: %w", repository, err)
	}
	for _, file := range files {
		if name := strings.ToLower(file.Name); strings.HasSuffix(name, quantisation+".gguf") && !strings.Contains(name, "mmproj") {
			return func(ctx context.Context) (string, error) { return path, c.download(ctx, repository, file, path) }, nil
		}
	}
	if convert := c.findEncoder(repository, files, converted); c.Embedding && convert != nil {
		return convert, nil
	}
	return nil, fmt.Errorf("%s has no single GGUF file with the quantisation %s", repository, strings.ToUpper(quantisation))
}

func (c Config) list(ctx context.Context, repository string) ([]hubFile, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	response, err := get(ctx, c.Hub+"/api/models/"+repository+"?blobs=true", c.header())
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	var listing struct {
		Files []hubFile `json:"siblings"`
	}
	err = json.NewDecoder(response.Body).Decode(&listing)
	return listing.Files, err
}

func (c Config) header() http.Header {
	if c.Token == "" {
		return http.Header{}
	}
	return http.Header{"Authorization": {"Bearer " + c.Token}}
}

// download goes on where an interrupted one stopped, and checks the hub's hash.
func (c Config) download(ctx context.Context, repository string, file hubFile, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	part, err := os.OpenFile(path+".part", os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	sum, err := c.complete(ctx, c.Hub+"/"+repository+"/resolve/main/"+file.Name, part)
	if err = errors.Join(err, part.Close()); err != nil {
		return fmt.Errorf("download %s: %w", file.Name, err)
	}
	if file.LFS.SHA256 != "" && sum != file.LFS.SHA256 {
		return errors.Join(fmt.Errorf("%s arrived damaged; try again", file.Name), os.Remove(part.Name()))
	}
	return os.Rename(part.Name(), path)
}

func (c Config) complete(ctx context.Context, url string, part *os.File) (sha string, err error) {
	size, err := part.Seek(0, io.SeekEnd)
	if err != nil {
		return "", err
	}
	have := max(0, size-1) // a range has to have at least one byte
	header := c.header()
	header.Set("Range", fmt.Sprintf("bytes=%d-", have))
	response, err := get(ctx, url, header)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusPartialContent {
		have = 0
	}
	if _, err := part.Seek(have, io.SeekStart); err != nil {
		return "", err
	}

	c.say("Downloading %s of %s, once, into %s", path.Base(url), c.Model, c.Cache)
	bar := progressbar.NewOptions64(response.ContentLength, progressbar.OptionSetWriter(c.Progress),
		progressbar.OptionShowBytes(true), progressbar.OptionShowCount(), progressbar.OptionThrottle(200*time.Millisecond))
	rest, err := io.Copy(io.MultiWriter(part, bar), response.Body)
	c.say("")
	if err = cmp.Or(err, part.Truncate(have+rest)); err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, io.NewSectionReader(part, 0, have+rest))
	return hex.EncodeToString(hash.Sum(nil)), err
}
