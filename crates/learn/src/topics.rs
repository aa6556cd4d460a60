//! The topics that the user wants no proposals about, in our config and in the predecessor's.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item};
use truegreen_core::plain;
use truegreen_policy::CONFIG_FILE;
use truegreen_policy::settings::Learn;
use truegreen_system::whole_file;

use crate::likeness::terms;
use crate::{Kind, Library, Places, Result, Scope, disk};

/// The names under which OpenCode's settings may list a plugin that takes these options.
const PLUGINS: [&str; 3] = ["guided-learning", "openskillgen", "truegreen"];

#[derive(Debug, Serialize, JsonSchema)]
pub struct Ignored {
    pub topic: String,
    pub scope: Scope,
    /// The config that lists it.
    pub path: PathBuf,
    /// False if it did so already.
    pub changed: bool,
    /// The ids of the proposals that were waiting, and are about it.
    pub dropped: Vec<String>,
    #[serde(skip)]
    pub text: String,
}

impl Library {
    /// Adds `topic` to one config, and changes nothing else in it.
    pub fn ignore(&self, topic: &str, scope: Scope, user_config: &Path) -> Result<Ignored> {
        let topic = plain(topic).split_whitespace().collect::<Vec<_>>().join(" ");
        if terms(&topic).is_empty() || !truegreen_secrets::find(&topic).is_empty() {
            return Err(Kind::Usage.because(
                "that names no topic",
                "give a few words, such as \"editor preferences\"",
            ));
        }
        let path = match scope {
            Scope::Global => user_config.to_owned(),
            Scope::Project => {
                self.places.base(scope).map(|root| root.join(CONFIG_FILE)).ok_or_else(|| {
                    Kind::Usage.because(
                        "your home folder is no project",
                        "ignore the topic with global scope",
                    )
                })?
            }
        };
        let changed = add_topic(&path, &topic)?;
        let mut dropped = Vec::new();
        for proposal in self.pending() {
            if is_about(&topic, &proposal.name, &proposal.description()) {
                self.records.discard(&proposal)?;
                dropped.push(proposal.id());
            }
        }
        let state = if changed { "is now" } else { "was already" };
        let text = format!("\"{topic}\" {state} ignored, in {}", self.places.show(&path));
        Ok(Ignored { topic, scope, path, changed, dropped, text })
    }

    pub(crate) fn require_wanted(&self, name: &str, description: &str) -> Result<()> {
        match self.settings.ignored_topics.iter().find(|topic| is_about(topic, name, description)) {
            Some(topic) => Err(Kind::Ignored.because(
                format!("the user wants no proposals about \"{topic}\""),
                "suggest nothing; they can take it out of `ignored_topics` in their config",
            )),
            None => Ok(()),
        }
    }
}

fn is_about(topic: &str, name: &str, description: &str) -> bool {
    let topic = terms(topic);
    !topic.is_empty() && topic.is_subset(&terms(&format!("{name} {description}")))
}

/// Whether it had to be added. The file keeps its encoding and its line ends.
fn add_topic(file: &Path, topic: &str) -> Result<bool> {
    let unusable = |why: &str| {
        Kind::Config.because(
            format!("{} {why}", file.display()),
            "put that right, or add the topic by hand",
        )
    };
    let written = if file.exists() { fs_err::read(file)? } else { Vec::new() };
    let written = String::from_utf8(written).map_err(|_| unusable("is not UTF-8"))?;
    let text = written.trim_start_matches('\u{feff}');
    let mut config: DocumentMut =
        text.replace("\r\n", "\n").parse().map_err(|_| unusable("is not valid TOML"))?;

    let table = config.entry("learn").or_insert_with(toml_edit::table).as_table_like_mut();
    let table = table.ok_or_else(|| unusable("has a `learn` that is no table"))?;
    let key = if table.contains_key("ignoredTopics") { "ignoredTopics" } else { "ignored_topics" };
    let topics = table.entry(key).or_insert(Item::from(Array::new())).as_array_mut();
    let topics = topics.ok_or_else(|| unusable(&format!("has an `{key}` that is no list")))?;
    if topics
        .iter()
        .filter_map(|known| known.as_str())
        .any(|known| known.eq_ignore_ascii_case(topic))
    {
        return Ok(false);
    }
    push_alike(topics, topic);

    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mark = &written[..written.len() - text.len()];
    let edited = format!("{mark}{}", config.to_string().replace('\n', line_end));
    whole_file::replace(file, &edited)?;
    Ok(true)
}

/// In a list with a line for each entry, the new one gets its own, below the last one's comment.
fn push_alike(topics: &mut Array, topic: &str) {
    let before_last = topics.iter().last().and_then(|last| last.decor().prefix()?.as_str());
    let Some((_, indent)) = before_last.and_then(|space| space.rsplit_once('\n')) else {
        return topics.push(topic);
    };
    let indent = indent.to_owned();
    let last = topics.iter_mut().last().expect("it has an entry").decor_mut();
    let mut end = last.suffix().and_then(|end| end.as_str()).unwrap_or_default().to_owned();
    last.set_suffix("");
    end += topics.trailing().as_str().unwrap_or_default();
    let (comment, closing) = end.split_at(end.rfind('\n').unwrap_or(0));
    topics.push_formatted(
        toml_edit::Value::from(topic).decorated(format!("{comment}\n{indent}"), ""),
    );
    topics.set_trailing(closing);
}

/// Takes in the options of the OpenCode plugin that this replaces. They can only tighten ours.
pub(crate) fn inherit(places: &Places, settings: &mut Learn) -> Result<()> {
    let files = places
        .opencode_folders()
        .flat_map(|folder| ["opencode.json", "opencode.jsonc"].map(|name| folder.join(name)));
    for file in files {
        // Only a file that names the plugin is ours to complain of.
        let Some(text) = disk::text(&file).ok().filter(|text| names_the_plugin(text)) else {
            continue;
        };
        let config: Value = jsonc_parser::parse_to_serde_value(&text, &Default::default())
            .map_err(|error| {
                let hint = "mend it, as it may turn learning off or list topics to ignore";
                Kind::Config.because(format!("{}: {error}", file.display()), hint)
            })?;
        for plugin in config["plugin"].as_array().into_iter().flatten() {
            let options = &plugin[1];
            if plugin[0].as_str().is_some_and(names_the_plugin) {
                settings.is_off |= options["enabled"] == false;
                let topics = options["ignoredTopics"].as_array().into_iter().flatten();
                settings.ignored_topics.extend(topics.filter_map(Value::as_str).map(str::to_owned));
            }
        }
    }
    Ok(())
}

fn names_the_plugin(text: &str) -> bool {
    let text = text.to_lowercase();
    PLUGINS.iter().any(|name| text.contains(name))
}
