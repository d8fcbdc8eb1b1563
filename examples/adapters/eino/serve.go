package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
)

// This file is the adapter protocol for Go, to copy where importing the kit's
// pkg/adapter is not wanted.

// A method answers one kind of request. Its error becomes a JSON-RPC error.
type method func(params json.RawMessage) (result any, err error)

// serve answers requests until stdin closes.
func serve(name, version string, profiles []string, methods map[string]method) error {
	// stdout carries the protocol alone, so from here on all that is printed goes to stderr.
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr

	methods["initialize"] = func(json.RawMessage) (any, error) {
		return map[string]any{"protocol": 1, "name": name, "version": version, "profiles": profiles}, nil
	}
	for {
		var request struct {
			ID, Params json.RawMessage
			Method     string
		}
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading a request: %w", err)
		}
		reply := map[string]any{"jsonrpc": "2.0", "id": request.ID}
		if answer, ok := methods[request.Method]; !ok {
			reply["error"] = map[string]any{"code": -32601, "message": "unknown method " + request.Method}
		} else if result, err := answer(request.Params); err != nil {
			reply["error"] = map[string]any{"code": -32603, "message": err.Error()}
		} else {
			reply["result"] = result
		}
		if err := replies.Encode(reply); err != nil {
			return fmt.Errorf("writing a reply: %w", err)
		}
	}
}
