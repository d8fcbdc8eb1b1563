package adapter_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/skilltck/conformance/pkg/adapter"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/reference"
)

// The test binary is also the adapters: "adapter FAULT PID-DIR".
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "adapter" {
		serveWith(os.Args[2], os.Args[3])
		os.Exit(0)
	}
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	os.Exit(m.Run())
}

func serveWith(fault, pidDir string) {
	earlier, _ := os.ReadDir(pidDir)
	_ = os.WriteFile(filepath.Join(pidDir, strconv.Itoa(os.Getpid())), nil, 0o644)
	switch {
	case fault == "none":
		_ = adapter.Serve(context.Background(), reference.Implementation{}, os.Stdin, os.Stdout)
		return
	case fault == "exit-at-start", fault == "no-restart" && len(earlier) > 0:
		fmt.Fprintln(os.Stderr, "no such module")
		os.Exit(3)
	case fault == "hang-at-start":
		time.Sleep(time.Minute)
	case fault == "banner":
		fmt.Println("Loader ready")
	case fault == "grandchild":
		child := exec.Command(os.Args[0], "adapter", "hang-at-start", pidDir)
		child.Stdout, child.Stderr = os.Stdout, os.Stderr
		_ = child.Start()
		_ = os.WriteFile(filepath.Join(pidDir, strconv.Itoa(child.Process.Pid)), nil, 0o644)
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			ID     int
			Method string
			Params contract.LoadRequest
		}
		_ = json.Unmarshal(lines.Bytes(), &request)
		if request.Method == "initialize" {
			fmt.Printf(`{"jsonrpc":"2.0","id":%d,"result":%s}`+"\n", request.ID, welcomeWith(fault))
			if fault == "exit-after-start" {
				return
			}
			continue
		}
		answerWith(fault, request.ID, request.Params)
	}
	if fault == "ignore-eof" {
		time.Sleep(time.Minute)
	}
}

func welcomeWith(fault string) string {
	switch fault {
	case "later-protocol":
		return `{"protocol":2,"name":"x","profiles":["loading"]}`
	case "no-profiles":
		return `{"protocol":1,"name":"x"}`
	}
	return `{"protocol":1,"name":"x","version":null,"profiles":["loading"],"more":true}`
}

// answerWith misbehaves only where the fixture has a folder named "trigger".
func answerWith(fault string, id int, req contract.LoadRequest) {
	loaded, _ := reference.Implementation{}.Load(context.Background(), req)
	result, _ := json.Marshal(loaded)
	reply := func(rest string) string { return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d%s}`, id, rest) }
	good := reply(`,"result":` + string(result))
	if _, err := os.Stat(filepath.Join(req.Dirs[0], "trigger")); err != nil && !strings.HasPrefix(fault, "always-") {
		fault = ""
	}
	switch fault {
	case "exit", "grandchild", "no-restart":
		fmt.Fprintln(os.Stderr, "Traceback: boom")
		os.Exit(3)
	case "exit-mid-reply":
		fmt.Print(good[:len(good)/2])
		os.Exit(0)
	case "close-stdout":
		os.Stdout.Close()
		time.Sleep(time.Minute)
	case "hang", "always-hang":
		time.Sleep(time.Minute)
	case "no-newline":
		fmt.Print(good)
	case "log-line":
		fmt.Println("loaded 1 skill\n" + good)
	case "json-log-line":
		fmt.Println(`{"level":"info"}` + "\n" + good)
	case "wrong-id":
		fmt.Println(`{"jsonrpc":"2.0","id":999,"result":{"skills":[]}}`)
	case "no-result":
		fmt.Println(reply(""))
	case "empty-result":
		fmt.Println(reply(`,"result":{}`))
	case "null-result":
		fmt.Println(reply(`,"result":null`))
	case "number-for-name":
		fmt.Println(reply(`,"result":{"skills":[{"name":7}]}`))
	case "rpc-error":
		fmt.Println(reply(`,"error":{"code":-32603,"message":"boom"}`))
	case "flood-text":
		flood(os.Stdout, "x")
	case "flood-json":
		fmt.Print(`{"a":"`)
		flood(os.Stdout, "x")
	case "flood-blank":
		flood(os.Stdout, "\n")
	case "flood-stderr":
		flood(os.Stderr, "noise\n")
	case "always-reject":
		fmt.Fprintln(os.Stderr, "I like none of these")
		fmt.Println(reply(`,"result":{"skills":[],"error":"no"}`))
	case "always-accept":
		fmt.Println(reply(`,"result":{"skills":[{"name":"sorter","description":"Sorts seeds."}]}`))
	default:
		fmt.Print("\ufeff\r\n" + good + "\r\n") // as a Windows program may write it
	}
}

func flood(f *os.File, text string) {
	chunk := strings.Repeat(text, 1<<16)
	for end := time.Now().Add(time.Minute); time.Now().Before(end); {
		if _, err := f.WriteString(chunk); err != nil {
			return
		}
	}
}
