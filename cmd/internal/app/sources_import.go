package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"azubi/cmd/internal/folders"
	"azubi/skills"
	"azubi/skills/sources"
	"azubi/skills/sources/formats"
)

// Tally is what an import or a sync has done.
type Tally struct {
	Added, Unchanged, Removed int
	// Updated names the sources that were replaced.
	Updated []string
	// Others counts the files that are no documents, and Empty names those that hold no text.
	Others int
	Empty  []string
	// Refused has a file and its cause in each entry.
	Refused []string
}

// String sums the tally up.
func (t Tally) String() string {
	parts := []string{fmt.Sprintf("%d added, %d updated, %d unchanged, %d refused", t.Added, len(t.Updated), t.Unchanged, len(t.Refused))}
	for _, more := range []struct {
		count int
		what  string
	}{{t.Removed, "removed"}, {len(t.Empty), "without text"}, {t.Others, "skipped as no documents"}} {
		if more.count > 0 {
			parts = append(parts, fmt.Sprint(more.count, " ", more.what))
		}
	}
	return strings.Join(parts, ", ")
}

// An Import reads documents in its own process, and has the one with the database keep them.
type Import struct {
	Client *Client
	Filing
	Tally
	// Progress, unless it is nil, hears how many more files are done.
	Progress func(files int)

	// taken has the digest that has claimed each name in this run, and blank the names of the files without text.
	taken map[string]string
	blank []string
}

// filesAtOnce is how many texts are in memory, and in one call of the operation.
const filesAtOnce = 16

// Add keeps what a listing has. A refused file is no error.
func (i *Import) Add(ctx context.Context, listing folders.Listing) error {
	i.Others += listing.Others
	for _, fault := range listing.Faults {
		i.Refused = append(i.Refused, fault.Error())
	}
	known, err := knownSources.Call(ctx, i.Client, i.Filing)
	if err != nil {
		return err
	}
	for documents := range slices.Chunk(listing.Documents, filesAtOnce) {
		if err := i.addSome(ctx, documents, known); err != nil {
			return err
		}
		if i.Progress != nil {
			i.Progress(len(documents))
		}
	}
	return nil
}

func (i *Import) addSome(ctx context.Context, documents []folders.Document, known map[string]string) error {
	files, faults := make([]sourceFile, len(documents)), make([]error, len(documents))
	var reading errgroup.Group
	reading.SetLimit(2) // which leaves the other cores to the bot
	for n, document := range documents {
		reading.Go(func() error {
			files[n], faults[n] = readSource(ctx, document, known[document.Name])
			return ctx.Err()
		})
	}
	if err := reading.Wait(); err != nil {
		return err
	}
	batch := sourceBatch{Filing: i.Filing}
	var sent []folders.Document
	for n, document := range documents {
		if fault := cmp.Or(faults[n], i.claim(files[n])); fault != nil {
			i.count(document, refused(fault))
		} else {
			batch.Files, sent = append(batch.Files, files[n]), append(sent, document)
		}
	}
	results, err := keepSources.Call(ctx, i.Client, batch)
	for n, result := range results {
		i.count(sent[n], result)
	}
	return err
}

// readSource leaves an unchanged file's text unread.
func readSource(ctx context.Context, document folders.Document, knownDigest string) (sourceFile, error) {
	data, err := document.Read()
	file := sourceFile{Path: document.Name, Digest: sources.Digest(data)}
	if err == nil && file.Digest != knownDigest {
		file.Text, err = sources.Read(ctx, document.Name, data)
	}
	return file, err
}

func (i *Import) claim(file sourceFile) error {
	if first, taken := i.taken[file.Path]; taken && first != file.Digest {
		return fmt.Errorf("another file has the name %s too, and came first; add the folder above both", file.Path)
	}
	if i.taken == nil {
		i.taken = map[string]string{}
	}
	i.taken[file.Path] = file.Digest
	return nil
}

func (i *Import) count(document folders.Document, result ImportResult) {
	if result.Outcome == empty && document.Chosen {
		result = ImportResult{Refusal: formats.ErrNoText.Error()}
	}
	switch result.Outcome {
	case skills.Added:
		i.Added++
	case skills.Updated:
		i.Updated = append(i.Updated, document.Name)
	case skills.Unchanged:
		i.Unchanged++
	case empty:
		i.Empty, i.blank = append(i.Empty, document.File), append(i.blank, document.Name)
	default:
		i.Refused = append(i.Refused, document.File+": "+result.Refusal)
	}
}
