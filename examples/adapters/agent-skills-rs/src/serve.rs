//! The adapter protocol for Rust, there to be copied.

use std::io::{self, BufRead};

use serde_json::{json, Value};

/// Answers requests until stdin closes. `answer` takes a method and its params,
/// and gives `None` for a method that it does not have.
pub fn serve(info: Value, answer: impl Fn(&str, &Value) -> Option<Value>) -> io::Result<()> {
    for line in io::stdin().lock().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let result = match request["method"].as_str().unwrap_or_default() {
            "initialize" => Some(info.clone()),
            method => answer(method, &request["params"]),
        };
        let mut reply = json!({"jsonrpc": "2.0", "id": request["id"]});
        match result {
            Some(result) => reply["result"] = result,
            None => reply["error"] = json!({"code": -32601, "message": "unknown method"}),
        }
        println!("{reply}");
    }
    Ok(())
}
