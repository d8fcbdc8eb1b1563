package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/llm"
)

// Replies is a provider that records the replies to single questions.
type Replies struct {
	*Store
	Name     string // tells one client's recordings from another's
	Endpoint string // where Live sends its calls; what another endpoint said is asked again
	// Live is asked for what is not recorded. If it is nil, nothing is called or
	// written, and a miss is [ask.ErrNotRecorded].
	Live llm.Provider
}

type storedReply struct {
	header
	Client   string    `json:"client"`
	Endpoint string    `json:"endpoint"`
	Trial    int       `json:"trial"`
	Prompt   string    `json:"prompt"` // its beginning, for whoever reviews the file
	Text     string    `json:"text"`
	Stop     llm.Stop  `json:"stop"`
	Usage    llm.Usage `json:"usage"`
}

// Reply replays the reply, or asks for it and records it.
func (r Replies) Reply(ctx context.Context, c llm.Conversation, opts llm.Options) (llm.Reply, error) {
	system, prompt := ask.Prompts(c)
	key := hash(version, r.Name, opts.Model, system, prompt, string(opts.Schema), opts.MaxTokens, opts.Trial)
	for _, m := range c.Messages {
		for _, media := range m.Media {
			key = hash(key, sha256.Sum256(media.Data))
		}
	}
	name, endpoint := key+".json", hash(r.Endpoint)[:12]
	defer r.lock(name)()

	var old storedReply
	err := r.read(name, key, maxReplyFile, &old, &old.header)
	switch {
	case err == nil && (r.Live == nil || !opts.Fresh && old.Endpoint == endpoint):
		return llm.Reply{Text: old.Text, Stop: old.Stop, Usage: old.Usage, Replayed: r.replays(key)}, nil
	case errors.As(err, new(*llm.FatalError)):
		return llm.Reply{}, err
	case r.Live == nil:
		return llm.Reply{}, notRecorded(err, "model, skill, scenario or trial")
	}
	reply, err := r.Live.Reply(ctx, c, opts)
	if err != nil {
		return reply, err
	}
	fresh := storedReply{
		header: header{version, key}, Client: r.Name, Endpoint: endpoint, Trial: opts.Trial,
		Prompt: plain.Cut(prompt, 120), Text: reply.Text, Stop: reply.Stop, Usage: reply.Usage,
	}
	return reply, r.write(name, key, fresh)
}

// hash is unambiguous, since each part is quoted.
func hash(parts ...any) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%+q\n", fmt.Sprint(part))
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}
