//! The agent-skills crate's `SkillDirectory::load`. It takes one skill at a
//! time and has no discovery, so it is offered each folder under a root.

mod serve;

use std::path::Path;

use agent_skills::SkillDirectory;
use base64::prelude::*;
use serde_json::{json, Value};

/// The version that Cargo.toml pins.
const VERSION: &str = "0.3.0";

fn main() -> std::io::Result<()> {
    let info = json!({"protocol": 1, "name": "agent-skills-rs", "version": VERSION, "profiles": ["loading"], "reads_resources": true});
    serve::serve(info, |method, params| match method {
        "skills/load" => Some(json!({"skills": find(params).map(describe).collect::<Value>()})),
        "skills/resource" => Some(match read(params) {
            Some(data) => json!({"base64": BASE64_STANDARD.encode(data)}),
            None => json!({"error": "the loader has no such resource"}),
        }),
        _ => None,
    })
}

fn find(params: &Value) -> impl Iterator<Item = SkillDirectory> + '_ {
    let roots = params["dirs"].as_array().into_iter().flatten();
    let entries = roots.filter_map(|root| Path::new(root.as_str()?).read_dir().ok());
    entries.flatten().flatten().filter_map(|entry| {
        let loaded = SkillDirectory::load(entry.path());
        loaded.inspect_err(|error| eprintln!("{error}")).ok()
    })
}

fn describe(folder: SkillDirectory) -> Value {
    let head = folder.skill().frontmatter();
    json!({
        "name": head.name().as_str(),
        "description": head.description().as_str(),
        "location": folder.path().join("SKILL.md"),
        "content": folder.skill().body(),
        "optional_fields": {
            "license": head.license(),
            "compatibility": head.compatibility().map(|text| text.as_str()),
            "allowed-tools": head.allowed_tools().map(|tools| tools.as_slice()),
            "metadata": head.metadata().map(|pairs| pairs.iter().collect::<Value>()),
        },
    })
}

fn read(params: &Value) -> Option<Vec<u8>> {
    let folder = find(params).find(|folder| params["name"] == folder.skill().name().as_str())?;
    match params["path"].as_str()?.split_once('/')? {
        ("assets", file) => folder.read_asset(file).ok(),
        (_, file) => folder.read_reference(file).ok().map(String::into_bytes),
    }
}
