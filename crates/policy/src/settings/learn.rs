//! The `[learn]` table.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::ConfigError;
use crate::parse::Source;
use crate::schema::Spanned;

const CONSENTS: [&str; 2] = ["chat", "strict"];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Learn {
    pub is_off: bool,
    /// Whether only a terminal or a form can approve, and no reply in the chat.
    pub is_strict: bool,
    pub ignored_topics: Vec<String>,
    guard: Option<bool>,
}

#[derive(Deserialize, Default, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a table such as [learn]")]
pub(crate) struct RawLearn {
    /// `false` gives no guidance and takes no proposals. Default: `true`.
    enabled: Option<bool>,
    /// `strict` takes no yes from the chat, but only from a terminal or a form. Default: `chat`.
    #[schemars(extend("enum" = CONSENTS))]
    consent: Option<Spanned<String>>,
    /// No skill is proposed whose name and description have all of a topic's words.
    #[serde(alias = "ignoredTopics")]
    ignored_topics: Vec<Spanned<String>>,
    /// `false` lets an agent edit skill folders. Default: as `enabled` is in your own config.
    guard: Option<bool>,
}

impl Learn {
    /// Whether an agent's own writes to skill folders are refused.
    pub fn guards_skills(&self) -> bool {
        self.guard.unwrap_or(!self.is_off)
    }

    pub(super) fn tightened_by(self, project: &Self) -> Self {
        Self {
            guard: Some(self.guards_skills() || project.guard == Some(true)),
            is_off: self.is_off || project.is_off,
            is_strict: self.is_strict || project.is_strict,
            ignored_topics: [self.ignored_topics, project.ignored_topics.clone()].concat(),
        }
    }
}

impl Source<'_> {
    pub(crate) fn learn(&self, raw: &RawLearn) -> Result<Learn, ConfigError> {
        let consent = |name| self.one_of("consent", name, &CONSENTS);
        let topic = |topic: &Spanned<String>| match topic.get_ref().trim() {
            "" => Err(self.error(topic, "an ignored topic is empty".to_owned(), "remove it")),
            words => Ok(words.to_owned()),
        };
        Ok(Learn {
            is_off: raw.enabled == Some(false),
            is_strict: raw.consent.as_ref().map(consent).transpose()?.as_deref() == Some("strict"),
            ignored_topics: raw.ignored_topics.iter().map(topic).collect::<Result<_, _>>()?,
            guard: raw.guard,
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::settings::{Learn, Settings};

    fn within(user: &str, project: &str) -> Learn {
        let project = crate::parse(&format!("[learn]\n{project}"), &[]).unwrap();
        Settings::parse(&format!("[learn]\n{user}")).unwrap().within(&project).learn
    }

    #[test]
    fn a_project_can_only_tighten() {
        let tight = "enabled = false\nconsent = 'strict'\nguard = true\nignored_topics = ['a']";
        let loose = "enabled = true\nconsent = 'chat'\nguard = false\nignoredTopics = []";
        for learn in [within(tight, loose), within(loose, tight)] {
            assert!(learn.is_off && learn.is_strict && learn.guards_skills());
            assert_eq!(learn.ignored_topics, ["a"]);
        }
    }

    #[test]
    fn only_the_user_lifts_the_guard() {
        for setting in ["guard = false", "enabled = false"] {
            assert!(!within(setting, "").guards_skills() && within("", setting).guards_skills());
        }
    }

    #[test]
    fn a_misspelt_consent_is_not_taken_for_chat() {
        let error = Settings::parse("[learn]\nconsent = 'strickt'").unwrap_err();
        assert!(error.line == 2 && error.hint.contains("strict"), "{error:?}");
    }
}
