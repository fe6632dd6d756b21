package mcp

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"mime"
	"net/url"
	"path"
	"reflect"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Result is what a tool has returned.
type Result struct {
	// Text has its words, and then whatever else its structured content says, as JSON.
	Text  string
	Files []File
}

// File is an image, a sound or an embedded resource.
type File struct {
	// Name is the server's, or made of the tool's. It needn't be unique, or fit for a file system.
	Name string
	Data []byte
	// Shown says that the result's Text has the whole of it.
	Shown bool
}

func resultOf(tool string, answer *sdk.CallToolResult) Result {
	var result Result
	var parts []string
	for _, content := range answer.Content {
		switch content := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, content.Text)
		case *sdk.ResourceLink:
			parts = append(parts, content.Name+": "+content.URI)
		case *sdk.ImageContent:
			result.Files = append(result.Files, File{Name: withEnding(tool, content.MIMEType), Data: content.Data})
		case *sdk.AudioContent:
			result.Files = append(result.Files, File{Name: withEnding(tool, content.MIMEType), Data: content.Data})
		case *sdk.EmbeddedResource:
			if resource := content.Resource; resource != nil {
				file := File{Name: withEnding(cmp.Or(lastPart(resource.URI), tool), resource.MIMEType), Data: resource.Blob}
				if resource.Text != "" {
					parts, file.Data, file.Shown = append(parts, resource.Text), []byte(resource.Text), true
				}
				result.Files = append(result.Files, file)
			}
		}
	}
	if rest := notSaid(answer.StructuredContent, parts, result.Files); rest != "" {
		parts = append(parts, rest)
	}
	if result.Text = strings.Join(parts, "\n"); result.Text == "" && len(result.Files) == 0 {
		result.Text = "(done, with no output)"
	}
	return result
}

func lastPart(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil {
		return ""
	}
	return strings.Trim(path.Base(cmp.Or(parsed.Path, parsed.Opaque, parsed.Host)), "/.")
}

// usualEndings are for the types that have several, or that a machine may not know.
var usualEndings = map[string]string{"image/jpeg": ".jpg", "text/plain": ".txt", "text/markdown": ".md", "text/csv": ".csv", "audio/mpeg": ".mp3", "audio/wav": ".wav"}

func withEnding(name, mediaType string) string {
	mediaType, _, _ = strings.Cut(mediaType, ";")
	endings, _ := mime.ExtensionsByType(mediaType)
	if path.Ext(name) != "" {
		return name
	}
	return name + cmp.Or(usualEndings[mediaType], cmp.Or(endings...))
}

// notSaid returns structured content as JSON, without what the parts and files have too.
// Servers repeat it there as a whole, field by field, or item by item.
func notSaid(structured any, parts []string, files []File) string {
	if structured == nil {
		return ""
	}
	var said []any
	for _, part := range parts {
		var parsed any
		if said = append(said, part); json.Unmarshal([]byte(part), &parsed) == nil {
			said = append(said, parsed)
		}
	}
	for _, file := range files {
		said = append(said, base64.StdEncoding.EncodeToString(file.Data))
	}
	if repeats(structured, said) {
		return ""
	}
	if fields, ok := structured.(map[string]any); ok {
		if maps.DeleteFunc(fields, func(_ string, field any) bool { return repeats(field, said) }); len(fields) == 0 {
			return ""
		}
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(withoutRounded(structured)) // it was JSON a moment ago
	return strings.TrimSpace(encoded.String())
}

func repeats(value any, said []any) bool {
	if slices.ContainsFunc(said, func(other any) bool { return reflect.DeepEqual(value, other) }) {
		return true
	}
	switch value := value.(type) {
	case []any:
		return len(value) > 0 && !slices.ContainsFunc(value, func(item any) bool { return !repeats(item, said) })
	case map[string]any:
		content := cmp.Or(value["data"], value["blob"], value["text"], value["resource"])
		isContentBlock := value["type"] != nil || value["uri"] != nil
		return isContentBlock && len(value) <= 3 && content != nil && repeats(content, said)
	}
	return false
}

// withoutRounded marks each whole number that the SDK has had to round, or the model would take it for an exact id.
func withoutRounded(value any) any {
	switch value := value.(type) {
	case float64:
		if math.Abs(value) >= 1<<53 {
			return fmt.Sprintf("(about %.6g: too long a number to be passed on exactly)", value)
		}
	case []any:
		for i, item := range value {
			value[i] = withoutRounded(item)
		}
	case map[string]any:
		for name, field := range value {
			value[name] = withoutRounded(field)
		}
	}
	return value
}
