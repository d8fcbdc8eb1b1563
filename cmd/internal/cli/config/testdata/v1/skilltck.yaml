version: 1
exclude: ["vendor/**"]
doctor: {target: [claude, codex], ignore: [body-length]}
test: {model: "anthropic:claude-sonnet-5-5", trials: 3}
