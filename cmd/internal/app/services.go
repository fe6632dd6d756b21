package app

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"azubi/adapters/llm"
	"azubi/adapters/mcp"
	"azubi/cmd/internal/config"
)

// secrets reads secrets and collects the faults. A secret is read only by the commands that need it.
type secrets struct{ faults error }

func (s *secrets) read(key string, secret config.Secret) string {
	value, err := secret.Read()
	if err != nil {
		s.faults = errors.Join(s.faults, fmt.Errorf("%s: %w", key, err))
	}
	return value
}

func modelConfig(model config.Model) (llm.Config, error) {
	var s secrets
	service := func(table string, own config.Service) llm.Service {
		if own.Name != "" && !own.Configured() {
			own.BaseURL, own.APIKey, own.API, own.AzureAPIVersion = model.BaseURL, model.APIKey, cmp.Or(own.API, model.API), model.AzureAPIVersion
		}
		if own.PriceIn == 0 {
			own.PriceIn, own.PriceCached, own.PriceCacheWrite = model.PriceIn, cmp.Or(own.PriceCached, model.PriceCached), cmp.Or(own.PriceCacheWrite, model.PriceCacheWrite)
		}
		if own.PriceOut == 0 {
			own.PriceOut, own.PriceReasoning = model.PriceOut, cmp.Or(own.PriceReasoning, model.PriceReasoning)
		}
		return llm.Service{
			BaseURL: own.BaseURL, APIKey: s.read(table+".api_key", own.APIKey), Model: own.Name, API: llm.API(own.API), AzureVersion: own.AzureAPIVersion, NoImages: !model.Images,
			PriceIn: own.PriceIn, PriceOut: own.PriceOut, PriceCached: own.PriceCached, PriceCacheWrite: own.PriceCacheWrite, PriceReasoning: own.PriceReasoning,
		}
	}
	all := llm.Config{
		Main: service("model", model.Service), Cheap: service("model.cheap", model.Cheap), Fallback: service("model.fallback", model.Fallback),
		Patience: model.Patience, Parallel: model.Parallel,
	}
	var err error
	all.Embedding, err = embeddingService(model)
	return all, errors.Join(s.faults, err)
}

// embeddingService is zero unless one is wanted. Without an address of its own, it is at the main model's.
func embeddingService(model config.Model) (llm.Service, error) {
	if !model.Embeds() {
		return llm.Service{}, nil
	}
	own := model.Embedding
	if own.BaseURL == "" {
		own.BaseURL, own.APIKey, own.AzureAPIVersion = model.BaseURL, cmp.Or(own.APIKey, model.APIKey), model.AzureAPIVersion
	}
	var s secrets
	key := s.read("model.embedding.api_key", own.APIKey)
	return llm.Service{BaseURL: own.BaseURL, APIKey: key, Model: own.Name, AzureVersion: own.AzureAPIVersion, PriceIn: own.PriceIn}, s.faults
}

func toolServers(configured map[string]config.ToolServer, dataDir string) (servers []mcp.Server, _ error) {
	var s secrets
	for _, name := range slices.Sorted(maps.Keys(configured)) {
		own, table := configured[name], "tools."+name
		server := mcp.Server{Name: name, Command: own.Command, Folder: own.Folder, URL: own.URL, Timeout: own.Patience, Headers: map[string]string{}}
		// A login is kept outside the database, and so outside its exports and backups.
		server.LoginFile = filepath.Join(dataDir, "logins", name+".json")
		for _, variable := range own.PassEnv {
			if value, set := os.LookupEnv(variable); set {
				server.Env = append(server.Env, variable+"="+value)
			}
		}
		for variable, value := range own.Env {
			server.Env = append(server.Env, variable+"="+value)
		}
		for variable, secret := range own.Secrets {
			server.Env = append(server.Env, variable+"="+s.read(table+".secrets."+variable, secret))
		}
		for header, secret := range own.Headers {
			server.Headers[header] = s.read(table+".headers."+header, secret)
		}
		if token := s.read(table+".token", own.Token); token != "" {
			server.Headers["Authorization"] = "Bearer " + token
		}
		servers = append(servers, server)
	}
	return servers, s.faults
}
