BUILD := .build
AZUBI := $(BUILD)/azubi

DENDRITE_VERSION := v0.13.8
LINTER_VERSION := v2.15.0
DENDRITE := $(BUILD)/dendrite-$(DENDRITE_VERSION)/dendrite
LINTER := $(BUILD)/golangci-lint-$(LINTER_VERSION)/golangci-lint

# The examples go into a library of their own, unless AZUBI_DATA names another.
AZUBI_DATA ?= .data

DIST := $(BUILD)/dist
TARGETS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64

BENCH := cmd/internal/bench
INTEROP := cmd/internal/e2e/interop
SCRIPT := bot/internal/console/static/console.js
SERVERS := $(BUILD)/tool-servers
PYTHON := $(BUILD)/venv/bin/python

# goolm is Matrix's encryption in pure Go.
TAGS := -tags goolm

.PHONY: build run test test-race test-crashes test-soak test-interop lint bench bench-learning bench-hints tool-correction dist clean

build:
	CGO_ENABLED=0 go build $(TAGS) -trimpath -o "$(AZUBI)" ./cmd/azubi

run: build
	@"$(AZUBI)" --data "$(AZUBI_DATA)" skills import docs/examples
	@"$(AZUBI)" --data "$(AZUBI_DATA)" sources add docs/handbook
	@"$(AZUBI)" --data "$(AZUBI_DATA)" chat --local-model --console

# The end-to-end tests build the binary themselves, so Go's test cache can't tell when it changed.
test: $(DENDRITE)
	AZUBI_TEST_DENDRITE="$(CURDIR)/$(DENDRITE)" go test $(TAGS) -count=1 -parallel 4 -skip Interop ./...

# GOFLAGS reaches the binary that the tests build. It reports to files, as a killed one has no exit status.
test-race: $(DENDRITE)
	rm -f "$(BUILD)"/race.*
	AZUBI_TEST_DENDRITE="$(CURDIR)/$(DENDRITE)" GOFLAGS="$$GOFLAGS -race" GORACE="log_path='$(CURDIR)/$(BUILD)/race' atexit_sleep_ms=0" \
		go test $(TAGS) -count=1 -parallel 3 -timeout 30m -skip Interop ./...
	@! grep -s '' "$(BUILD)"/race.* | grep ''

test-crashes:
	AZUBI_TEST_KILLS=200 go test $(TAGS) -count=1 -run KillsUnderLoad ./cmd/internal/e2e

test-soak:
	AZUBI_TEST_SOAK=1000 go test $(TAGS) -count=1 -v -run ASoakOfSlack ./cmd/internal/e2e

test-interop: $(PYTHON) $(SERVERS)/installed
	AZUBI_TEST_PYTHON="$(CURDIR)/$(PYTHON)" AZUBI_TEST_TOOL_SERVERS="$(CURDIR)/$(SERVERS)" go test $(TAGS) -count=1 -parallel 4 -run Interop ./cmd/internal/e2e

lint: $(LINTER) $(PYTHON) $(SERVERS)/installed
	go vet ./...
	go vet $(TAGS) ./...
	"$(LINTER)" run ./...
	cd $(BENCH) && go vet ./... && "$(CURDIR)/$(LINTER)" run ./...
	cd $(INTEROP) && "$(CURDIR)/$(PYTHON)" -m ruff check --no-cache && "$(CURDIR)/$(PYTHON)" -m ruff format --no-cache --check
	cd $(INTEROP) && "$(CURDIR)/$(PYTHON)" -m mypy --cache-dir "$(CURDIR)/$(BUILD)/mypy" .
	cp $(INTEROP)/eslint.config.mjs "$(SERVERS)"
	"$(SERVERS)/node_modules/.bin/eslint" --config "$(SERVERS)/eslint.config.mjs" $(SCRIPT)
	"$(SERVERS)/node_modules/.bin/tsc" --noEmit --strict --allowJs --checkJs --target es2022 --lib es2022,dom $(SCRIPT)

# AZUBI_BENCH_SKILLS names a folder of real skills. BASE is another binary to compare
# with, and ONLY a pattern that picks benchmarks by name. See docs/performance.md.
ONLY ?= $(if $(BASE),Throughput|Latency|Dream|Planted|During,.)
bench: build
	cd $(BENCH) && AZUBI_BENCH_SKILLS="$(abspath $(AZUBI_BENCH_SKILLS))" AZUBI_BENCH_CACHE="$(CURDIR)/$(BUILD)/bench" \
		AZUBI_BENCH_BINARY="$(CURDIR)/$(AZUBI)" AZUBI_BENCH_BASE="$(abspath $(BASE))" \
		go test -run '^$$' -bench '$(ONLY)' -benchtime 1x -timeout 2h

# Uses the model in OPENAI_BASE_URL. MESSAGES names files of labelled messages to play instead of the scenarios,
# AT_ONCE of them at a time. SET is tuning or held-out, and DREAM=1 adds a dream to each scenario.
# A run goes on from RESULTS; delete that to start afresh.
RESULTS ?= $(BUILD)/$(if $(MESSAGES),listening,learning).jsonl
AT_ONCE ?= 1
bench-learning: build
	go run ./cmd/internal/learnbench -azubi "$(AZUBI)" -results "$(RESULTS)" -set "$(SET)" -parallel $(AT_ONCE) $(if $(DREAM),-dream) $(MESSAGES)

# These two use that model too. The first takes AT_ONCE, and SET: held-out (the default), held-out-2, tuning or tuning-2.
bench-hints: RESULTS = $(BUILD)/hints-$(or $(SET),held-out).jsonl
bench-hints: build
	go run ./cmd/internal/learnbench -azubi "$(AZUBI)" -hints -results "$(RESULTS)" -set "$(SET)" -parallel $(AT_ONCE)

tool-correction: build $(SERVERS)/installed
	go run ./cmd/internal/learnbench -azubi "$(AZUBI)" -file-server "$(SERVERS)/node_modules/.bin/mcp-server-filesystem"

# Each archive has the binary, the docs, the files for systemd and Docker, and shell completion.
dist: build
	rm -rf "$(DIST)"
	mkdir -p "$(DIST)/common/completion"
	cp -R README.md config.example.toml docs docs/deploy/* "$(DIST)/common"
	for shell in bash zsh fish powershell; do "$(AZUBI)" completion $$shell > "$(DIST)/common/completion/azubi.$$shell" || exit; done
	for target in $(TARGETS); do \
		cp -R "$(DIST)/common" "$(DIST)/azubi-$$target" && \
		CGO_ENABLED=0 GOOS=$${target%-*} GOARCH=$${target#*-} go build $(TAGS) -trimpath -ldflags '-s -w' -o "$(DIST)/azubi-$$target/" ./cmd/azubi && \
		(cd "$(DIST)" && case $$target in windows-*) zip -qr azubi-$$target.zip azubi-$$target;; *) tar czf azubi-$$target.tar.gz azubi-$$target;; esac) && \
		rm -r "$(DIST)/azubi-$$target" || exit; \
	done
	rm -r "$(DIST)/common"
	cd "$(DIST)" && shasum -a 256 azubi-* > SHA256SUMS

clean:
	rm -rf "$(BUILD)"

$(DENDRITE):
	CGO_ENABLED=0 GOBIN="$(CURDIR)/$(@D)" go install github.com/matrix-org/dendrite/cmd/dendrite@$(DENDRITE_VERSION)

$(LINTER):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)

# The stamp is the last step, so an install that broke off is done again.
$(PYTHON): $(BUILD)/venv/installed ;

$(BUILD)/venv/installed: $(INTEROP)/requirements.txt
	python3 -m venv "$(@D)"
	"$(PYTHON)" -m pip install --quiet --disable-pip-version-check -r $<
	touch "$@"

$(SERVERS)/installed: $(INTEROP)/package.json
	mkdir -p "$(@D)"
	cp $< "$(@D)"
	npm install --prefix "$(@D)" --ignore-scripts --no-audit --no-fund --silent
	touch "$@"
