//! Prompts: templates that are built in, and that a project can replace one by one.

use std::collections::BTreeMap;

use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::{Deserialize, Serialize};
use truegreen_core::decode;
use truegreen_system::Project;

use crate::{Error, Result};

const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/prompts.rs"));
const FOLDER: &str = ".truegreen/prompts";
const MOST_BYTES: u64 = 4 << 20;

/// Each built-in prompt's name and text.
pub fn built_in_prompts() -> &'static [(&'static str, &'static str)] {
    BUILT_IN
}

/// The project's own are read once, when a run begins, so that no role can rewrite a later one's.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Prompts {
    own: BTreeMap<String, String>,
}

impl Prompts {
    pub(crate) fn of(project: &Project) -> Result<Self> {
        let mut prompts = Self::default();
        for file in project.root().join(FOLDER).read_dir().into_iter().flatten() {
            let file = file?.file_name().to_string_lossy().into_owned();
            let Some(name) = file.strip_suffix(".md").filter(|name| *name != "README") else {
                continue;
            };
            if BUILT_IN.iter().all(|(known, _)| *known != name) {
                return Err(refusal(name, "truegreen has no prompt of that name"));
            }
            let bytes = project.read_working(&format!("{FOLDER}/{file}"), MOST_BYTES);
            let bytes = bytes.ok_or_else(|| {
                refusal(name, "it is not a readable file within the limit of 4 MiB")
            })?;
            let text = decode(&bytes).ok_or_else(|| refusal(name, "it is not text"))?;
            if text.trim().is_empty() {
                return Err(refusal(name, "it is empty"));
            }
            prompts.own.insert(name.to_owned(), text.replace("\r\n", "\n"));
        }
        let environment = prompts.environment();
        for name in prompts.own.keys() {
            environment.get_template(name).map_err(|error| refusal(name, &error.to_string()))?;
        }
        drop(environment);
        Ok(prompts)
    }

    /// A change under review could bring its own reviewer's prompt, so the user is always told.
    pub(crate) fn note(&self) -> Option<String> {
        let names: Vec<&str> = self.own.keys().map(String::as_str).collect();
        (!names.is_empty())
            .then(|| format!("prompts from {FOLDER} are in use: {}", names.join(", ")))
    }

    pub(crate) fn render(&self, name: &str, values: &impl Serialize) -> Result<String> {
        let environment = self.environment();
        let rendered = environment.get_template(name).and_then(|it| it.render(Serde(values)));
        rendered.map(|text| text.trim().to_owned()).map_err(|error| {
            match self.own.contains_key(name) {
                true => refusal(name, &error.to_string()),
                false => Error::new(
                    "prompt",
                    format!("the prompt {name} cannot be filled in: {error}"),
                    format!("check the files in {FOLDER} that it includes"),
                ),
            }
        })
    }

    fn environment(&self) -> Environment<'static> {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        let own = self.own.clone();
        environment.set_loader(move |name| {
            let built_in = BUILT_IN.iter().find(|(known, _)| *known == name);
            Ok(own.get(name).cloned().or(built_in.map(|(_, text)| (*text).to_owned())))
        });
        environment
    }
}

fn refusal(name: &str, why: &str) -> Error {
    let hint = "`truegreen flow prompts` lists the built-in prompts, and prints one to start from";
    Error::new("prompt", format!("{FOLDER}/{name}.md: {why}"), hint)
}
